tf_add_library(TFTarget)
