tf_add_program(tf-notation-fuzzer MLIR USES TFEmit)
target_link_options(tf-notation-fuzzer PRIVATE -fsanitize=fuzzer)
set_target_properties(tf-notation-fuzzer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
