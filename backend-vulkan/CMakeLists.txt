add_subdirectory(abi)
add_subdirectory(codegen)
add_subdirectory(device)
