add_subdirectory(library)

add_executable(tuff-fuzz main.cpp reducer.cpp)
target_link_libraries(tuff-fuzz PRIVATE tuff_differential)
