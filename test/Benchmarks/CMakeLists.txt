tf_add_subdirectories(.)
