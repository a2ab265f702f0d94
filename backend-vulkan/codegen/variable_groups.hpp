#pragma once

#include <vector>

namespace llvm {
class Function;
class Instruction;
class Value;
}  // namespace llvm

namespace tuff::vulkan {

/// Variables, and all the accesses that may reach one of them.
struct VariableGroup {
  std::vector<llvm::Value*> variables;
  std::vector<llvm::Instruction*> accesses;
};

/// Sorts the private or the local variables into as many groups as possible. Local pointer arguments count as
/// variables. Since only their total size is known to a shared array, they are either all alone or all together.
std::vector<VariableGroup> groupVariables(llvm::Function& function, unsigned addressSpace);

}  // namespace tuff::vulkan
