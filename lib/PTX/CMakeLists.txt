tf_add_library(TFPTX USES TFModel TFSupport)
target_include_directories(TFPTX PRIVATE .)
