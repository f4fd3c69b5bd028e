tf_add_program(RepairBenchmark USES TFRepair)
target_include_directories(RepairBenchmark PRIVATE ${PROJECT_SOURCE_DIR}/test)
set_target_properties(RepairBenchmark PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
