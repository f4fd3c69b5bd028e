tf_add_subdirectories(.)
tf_add_unit_test(RunTests MLIR USES TFRun TFRandomKernels)
