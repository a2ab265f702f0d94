// The library's bitcode, one module for each source file, as embed.cmake puts it into the compiler.
#pragma once

#include <span>
#include <string_view>

namespace tuff {

struct EmbeddedModule {
  const char* begin;
  const char* end;
};

struct EmbeddedFunction {
  std::string_view name;  ///< Without its namespace, class, template arguments or parameters.
  std::string_view symbol;
  const EmbeddedModule* module;
};

/// The functions of namespace `ocl`, sorted by name.
std::span<const EmbeddedFunction> embeddedFunctions();

}  // namespace tuff
