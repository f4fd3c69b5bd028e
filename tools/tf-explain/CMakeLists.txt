tf_add_program(tf-explain USES TFExplain TFPTX TFReport)
set_source_files_properties(Main.cpp PROPERTIES
  COMPILE_DEFINITIONS TF_VERSION="${PROJECT_VERSION}")
