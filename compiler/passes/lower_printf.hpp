#pragma once

#include <string>
#include <vector>

namespace llvm {
class Module;
}  // namespace llvm

namespace tuff {

/// Replaces each call of printf with code that appends a record to the printf buffer, as printf_record.hpp lays it
/// out. Returns the strings that the records refer to by index.
std::vector<std::string> lowerPrintf(llvm::Module& module);

}  // namespace tuff
