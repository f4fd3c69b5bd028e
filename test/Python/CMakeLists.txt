if(NOT TARGET TFPython)
  return()
endif()
add_subdirectory(MockDriver)
# The tests in GPU/ need PyTorch and the real driver; docs/results.md runs them.
add_test(NAME pytest
  COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider --ignore=GPU
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(pytest PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TF_MOCK_DRIVER=$<TARGET_FILE:TFMockDriver>")
if(TF_SANITIZER_RUNTIME)
  # Python is not instrumented, and frees little at exit.
  set_property(TEST pytest APPEND PROPERTY ENVIRONMENT
    "LD_PRELOAD=${TF_SANITIZER_RUNTIME} libstdc++.so.6" LSAN_OPTIONS=detect_leaks=0
    PYTHONMALLOC=malloc
    "PYTEST_ADDOPTS=--capture=sys -k 'not needs_only_libc'")
endif()
