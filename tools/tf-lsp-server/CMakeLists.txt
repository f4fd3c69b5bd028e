tf_add_program(tf-lsp-server MLIR USES TFPipelines)
