tf_add_program(tileferry-compile MLIR USES TFEmit)
