tf_add_library(TFTransfer USES TFLayout TFModel)
