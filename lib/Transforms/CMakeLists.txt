include(TileFerryTableGen)

tf_add_library(TFTransforms MLIR USES TFKernel TFAnalysis TFReport)
tf_tablegen(TFTransforms tf/Transforms/Passes.td tf/Transforms/Passes.h.inc
            -gen-pass-decls -name Transforms)
