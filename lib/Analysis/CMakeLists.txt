tf_add_library(TFAnalysis MLIR USES TFDialect TFRepair)
file(GLOB values CONFIGURE_DEPENDS Values/*.cpp)
target_sources(TFAnalysis PRIVATE ${values})
