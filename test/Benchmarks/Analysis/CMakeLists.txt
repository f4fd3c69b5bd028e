tf_add_program(AnalysisBenchmark MLIR USES TFPipelines)
set_target_properties(AnalysisBenchmark PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
