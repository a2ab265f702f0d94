# Reading the standard library's and LLVM's headers is about half the work of compiling a source, so that is done once.

set(standardHeaders <algorithm> <array> <atomic> <chrono> <cmath> <condition_variable> <deque> <filesystem> <functional>
  <map> <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span> <string> <thread> <unordered_map> <variant>
  <vector>)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")

# tuff_precompile(NAME [USES TARGET...] [HEADERS HEADER...]): the standard headers and these, for
# `target_precompile_headers(... REUSE_FROM NAME)` in targets that have the current folder's options.
function(tuff_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 set "" "" "USES;HEADERS")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
  target_link_libraries(${name} PRIVATE ${set_USES})
  target_precompile_headers(${name} PRIVATE ${standardHeaders} ${set_HEADERS})
  if(CCACHE)
    # Without this, ccache would identify the result by the previous one, which the preprocessor reads in its place.
    set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "env;CCACHE_DEPEND=1;${CMAKE_CXX_COMPILER_LAUNCHER}")
  endif()
endfunction()

tuff_precompile(precompiled_standard)
tuff_precompile(precompiled_llvm USES llvm_headers HEADERS <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h>
  <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)

# The set that the libraries of a folder and its sub-folders reuse.
set(precompiled precompiled_standard)
