tf_add_library(TFPlanner USES TFLayout TFModel TFTransfer)
