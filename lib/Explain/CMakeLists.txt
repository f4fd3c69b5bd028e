tf_add_library(TFExplain USES TFPlanner TFLayout TFModel TFRepair TFSupport)
