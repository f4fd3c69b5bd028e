tf_add_library(TFAnalysis MLIR USES TFDialect TFRepair)
