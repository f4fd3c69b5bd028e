tf_add_library(TFExplain USES TFLayout TFModel TFTransfer)
