# Whole programs that check their own results: the examples, the benchmark's rows, and the project's scripts.

# tuff_program_test(NAME DEVICES COMMAND...)
function(tuff_program_test name devices)
  add_test(NAME "programs: ${name} (${devices})" COMMAND ${ARGN})
  set_tests_properties("programs: ${name} (${devices})" PROPERTIES TIMEOUT 300 ENVIRONMENT
    "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache;TUFF_DEVICES=${devices}")
endfunction()

foreach(group kernels assorted unseen features)
  foreach(device cpu vulkan)
    tuff_program_test("the benchmark's ${group} rows are right" ${device} tuff-bench --check ${group})
  endforeach()
endforeach()
tuff_program_test("the benchmark's overhead rows are right" cpu tuff-bench --check overhead)

tuff_program_test("the matrix product is right" cpu,vulkan example-matrix-product)
tuff_program_test("a job is split between devices" cpu,vulkan example-split-job)

if(TARGET example-halo-exchange)
  tuff_program_test("MPI ranks exchange halos" cpu
    mpirun --allow-run-as-root --oversubscribe -n 2 $<TARGET_FILE:example-halo-exchange>)
endif()

tuff_program_test("an installed driver works from any prefix" cpu
  "${CMAKE_CURRENT_SOURCE_DIR}/install.sh" "${PROJECT_BINARY_DIR}" $<TARGET_FILE:example-matrix-product>)

foreach(script conformance_runner benchmark_comparison)
  add_test(NAME "programs: ${script}" COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}.py")
  set_tests_properties("programs: ${script}" PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/conformance:${PROJECT_SOURCE_DIR}/bench")
endforeach()
