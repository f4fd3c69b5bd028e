tf_add_program(tf-opt MLIR USES TFPipelines TFSupport)
