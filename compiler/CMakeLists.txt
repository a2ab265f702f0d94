add_subdirectory(builtins)
add_subdirectory(client)
add_subdirectory(passes)
