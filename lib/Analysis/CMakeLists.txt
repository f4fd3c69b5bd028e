tf_add_library(TFAnalysis MLIR USES TFDialect TFRepair)
target_include_directories(TFAnalysis PRIVATE .)
