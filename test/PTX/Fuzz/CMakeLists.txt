tf_add_program(tf-ptx-fuzzer USES TFPTX)
target_link_options(tf-ptx-fuzzer PRIVATE -fsanitize=fuzzer)
set_target_properties(tf-ptx-fuzzer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
