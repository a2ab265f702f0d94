add_subdirectory(codegen)
add_subdirectory(device)
add_subdirectory(kernels)
