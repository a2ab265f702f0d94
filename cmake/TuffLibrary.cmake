# tuff_library(NAME [USES TARGET...] [USES_PRIVATELY TARGET...])
#
# Makes a static library of the sources in the current folder. Its headers are included by their path from the
# project's root, but that root is on no include path: each library exposes a link to its own folder alone, so
# including a header of a library that is not in USES fails to build.
function(tuff_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "USES;USES_PRIVATELY")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  set(view "${PROJECT_BINARY_DIR}/include/${name}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${view}/${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${view}/${folder}" SYMBOLIC)

  if(sources)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC "${view}")
    target_link_libraries(${name} PUBLIC ${library_USES} PRIVATE ${library_USES_PRIVATELY})
    target_precompile_headers(${name} REUSE_FROM ${precompiled})
  else()
    add_library(${name} INTERFACE)
    target_include_directories(${name} INTERFACE "${view}")
    target_link_libraries(${name} INTERFACE ${library_USES})
  endif()
endfunction()
