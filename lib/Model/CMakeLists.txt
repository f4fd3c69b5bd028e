tf_add_library(TFModel USES TFTarget)
