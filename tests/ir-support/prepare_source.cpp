// Apart from the rest, so that only the tests that use it link Clang.
#include <llvm/IR/Module.h>

#include "compiler/program/build.hpp"
#include "runtime/platform/features.hpp"
#include "support/error.hpp"
#include "tests/ir-support/ir.hpp"

namespace tuff::test {

PreparedKernel prepareSource(std::string_view source, std::string_view options, const BuiltinTraits& traits) {
  const SourceRequest request{
      .name = "<source>",
      .source = std::string(source),
      .options = parseCompileOptions(splitOptions(options, CL_INVALID_BUILD_OPTIONS), CL_INVALID_BUILD_OPTIONS),
      .language = fullLanguage()};
  // The kernel lives in its program's context, so the builder that holds that stays for good.
  static auto& builders = *new std::list<Builder>;
  Builder& builder = builders.emplace_back();
  const BuildReply reply = builder.build(request, ".");
  require(reply.binary.has_value(), CL_BUILD_PROGRAM_FAILURE, "{}", reply.log);
  return builder.program(reply.binary->digest)->prepare("k", traits);
}

}  // namespace tuff::test
