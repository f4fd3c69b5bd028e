tf_add_library(TFSupport)
set_source_files_properties(Version.cpp PROPERTIES
  COMPILE_DEFINITIONS TF_VERSION="${PROJECT_VERSION}")
