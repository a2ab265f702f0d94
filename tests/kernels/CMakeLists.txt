tuff_test(kernel_tests tuff_test_support tuff_differential)
set_source_files_properties(differential_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "TUFF_KERNEL_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")

# The tests above meet the variants that a first launch gets. These force the CPU's others, each on seeds of its own.
set(environment
  "TUFF_DEVICES=cpu;OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
set(firstSeed 100)
foreach(setting TUFF_CPU_VARIANT=scalar TUFF_CPU_VARIANT=0 TUFF_CPU_VARIANT=5 TUFF_CPU_VARIANT=11 TUFF_CPU_VARIANT=18
        "TUFF_CPU_VARIANT=0;TUFF_CPU=avx2" "TUFF_CPU_VARIANT=5;TUFF_CPU=sse2")
  string(REPLACE ";" " " name "kernel_tests: random kernels agree under ${setting}")
  add_test(NAME "${name}" COMMAND tuff-fuzz run ${firstSeed} 10)
  set_tests_properties("${name}" PROPERTIES TIMEOUT 300 ENVIRONMENT "${setting};${environment}")
  math(EXPR firstSeed "${firstSeed} + 10")
endforeach()

# Small launches never get the variants that look values up by permuting.
foreach(variant 0 5)
  set(name "kernel_tests: indices and scattered accesses under TUFF_CPU_VARIANT=${variant}")
  add_test(NAME "${name}" COMMAND kernel_tests "ids and indices are exact,scattered accesses find their elements")
  set_tests_properties("${name}" PROPERTIES TIMEOUT 300 ENVIRONMENT "TUFF_CPU_VARIANT=${variant};${environment}")
endforeach()
