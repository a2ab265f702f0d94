#include "back_ends.hpp"

#include "backend-cpu/codegen/generate.hpp"
#include "backend-vulkan/codegen/generate.hpp"
#include "support/error.hpp"

namespace tuff {

CodeGenerator generatorFor(Backend backend) {
  if (backend == Backend::Cpu) return {cpu::builtinTraits, cpu::generate};
  if (backend == Backend::Vulkan) return {vulkan::builtinTraits, vulkan::generate};
  fail(CL_INVALID_DEVICE, "there is no code generator for back end {}", static_cast<int>(backend));
}

}  // namespace tuff
