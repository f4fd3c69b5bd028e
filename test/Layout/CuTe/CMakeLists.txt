tf_add_program(tf-layout-driver USES TFLayout)
set_target_properties(tf-layout-driver PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
