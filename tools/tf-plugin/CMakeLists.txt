add_library(TFPlugin MODULE)
tf_configure_target(TFPlugin TRUE TFPipelines TFSharedMLIR)
set_target_properties(TFPlugin PROPERTIES PREFIX "" DEFINE_SYMBOL "")
set_source_files_properties(Plugin.cpp PROPERTIES
  COMPILE_DEFINITIONS TF_VERSION="${PROJECT_VERSION}")
