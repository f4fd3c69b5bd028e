tf_add_library(TFLayout)
