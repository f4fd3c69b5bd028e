find_package(GTest REQUIRED)
tf_add_subdirectories(.)
