tf_add_library(TFSupport)
