tf_add_library(TFRepair USES TFTransfer)
