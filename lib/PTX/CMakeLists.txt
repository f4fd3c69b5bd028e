tf_add_library(TFPTX USES TFModel TFSupport)
