#pragma once

#include "compiler/client/compiler.hpp"
#include "compiler/passes/prepared_kernel.hpp"

namespace tuff {

/// The compiler's half of a back end.
struct CodeGenerator {
  BuiltinTraits (*builtinTraits)(ByteView variant);
  Bytes (*generate)(PreparedKernel kernel, ByteView variant);
};

/// Answers the driver's requests until it goes away or has had none for a while.
void serve(CodeGenerator (*generatorFor)(Backend));

}  // namespace tuff
