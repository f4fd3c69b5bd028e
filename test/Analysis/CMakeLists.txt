tf_add_unit_test(AnalysisTests MLIR USES TFAnalysis)
