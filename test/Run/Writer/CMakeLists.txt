tf_add_program(tf-random-kernels USES TFRandomKernels TFSupport)
