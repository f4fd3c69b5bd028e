tf_add_program(CopyCompiler MLIR USES TFEmit)
set_target_properties(CopyCompiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
