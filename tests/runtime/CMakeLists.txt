# The entry points are linked in, ahead of the ICD loader's, so that they can be given devices that the tests control.
tuff_test(runtime_tests tuff_icd tuff_test_support)
