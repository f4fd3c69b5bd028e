tf_add_library(TFTransfer USES TFLayout TFModel)
target_include_directories(TFTransfer PRIVATE .)
