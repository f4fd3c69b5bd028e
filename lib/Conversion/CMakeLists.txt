include(TileFerryTableGen)

tf_add_library(TFConversion MLIR USES TFAnalysis TFTranslate)
target_include_directories(TFConversion PRIVATE .)
tf_tablegen(TFConversion tf/Conversion/Passes.td tf/Conversion/Passes.h.inc
            -gen-pass-decls -name TileConversion)
