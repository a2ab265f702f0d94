set(precompiled precompiled_llvm)
tuff_library(tuff_compiler_spirv USES tuff_compiler_client llvm_libraries
  USES_PRIVATELY tuff_compiler_passes spirv_translator spirv_tools)

# These come first, since the folder of another library's headers may hold those of another release of the translator.
target_include_directories(tuff_compiler_spirv SYSTEM BEFORE PRIVATE "${spirv_translator_INCLUDE_DIR}")
