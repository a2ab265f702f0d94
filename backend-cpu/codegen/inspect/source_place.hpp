#pragma once

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>

namespace tuff::cpu {

/// The file as the compiler was given it. The translator splits a path into a folder and a name.
inline std::string fileOf(const llvm::DILocation& place) {
  llvm::SmallString<128> path(llvm::sys::path::is_relative(place.getFilename()) ? place.getDirectory() : "");
  llvm::sys::path::append(path, place.getFilename());
  return llvm::sys::path::remove_leading_dotslash(path).str();
}

}  // namespace tuff::cpu
