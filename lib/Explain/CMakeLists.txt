tf_add_library(TFExplain USES TFPlanner TFLayout TFModel TFRepair TFSupport)
target_include_directories(TFExplain PRIVATE .)
