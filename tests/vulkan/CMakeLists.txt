add_subdirectory(codegen)
