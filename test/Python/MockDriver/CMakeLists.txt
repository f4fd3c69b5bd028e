add_library(TFMockDriver SHARED)
tf_configure_target(TFMockDriver FALSE TFPTX TFStaticSupport)
target_link_options(TFMockDriver PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(TFMockDriver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 DEFINE_SYMBOL ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
