tf_add_program(PTXBenchmark USES TFPTX)
set_target_properties(PTXBenchmark PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
