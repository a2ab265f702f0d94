add_subdirectory(accuracy)
