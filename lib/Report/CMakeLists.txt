tf_add_library(TFReport USES TFModel TFSupport)
