add_subdirectory(tuffc)
