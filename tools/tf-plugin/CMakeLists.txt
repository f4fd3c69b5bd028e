add_library(TFPlugin MODULE)
tf_configure_target(TFPlugin TRUE TFPipelines TFSupport)
target_link_libraries(TFPlugin PRIVATE TFSharedMLIR)
set_target_properties(TFPlugin PROPERTIES PREFIX "" DEFINE_SYMBOL "")
