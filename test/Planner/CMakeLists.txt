tf_add_unit_test(PlannerTests MLIR USES TFRun)
