#include "back_ends.hpp"

#include "support/error.hpp"

namespace tuff {

CodeGenerator generatorFor(Backend backend) {
  fail(CL_INVALID_DEVICE, "there is no code generator for back end {}", static_cast<int>(backend));
}

}  // namespace tuff
