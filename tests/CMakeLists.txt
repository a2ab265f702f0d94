find_package(Catch2 3 REQUIRED)
include(Catch)

# Tests are many and long-winded, and their own speed matters little.
add_compile_options(-O0)
tuff_precompile(precompiled_tests USES Catch2::Catch2
  HEADERS <catch2/catch_test_macros.hpp> <catch2/generators/catch_generators.hpp>)
set(precompiled precompiled_tests)

set(TUFF_TEST_COMPILER "" CACHE FILEPATH "A tuffc for the driver to use in the tests, in place of this build's")
set(testCompiler "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tuffc")
if(TUFF_TEST_COMPILER)
  set(testCompiler "${TUFF_TEST_COMPILER}")
endif()

# tuff_test(NAME USES...): one test program of the sources in the current folder. It sees Tuff as the only platform.
function(tuff_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain ${ARGN})
  target_precompile_headers(${name} REUSE_FROM ${precompiled})
  catch_discover_tests(${name} TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300
    FAIL_REGULAR_EXPRESSION "Validation (Error|Warning):"
    ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors"
    ENVIRONMENT_MODIFICATION "XDG_CACHE_HOME=set:${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
