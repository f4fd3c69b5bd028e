tf_add_unit_test(PTXTests USES TFPTX)
add_subdirectory(Fuzz EXCLUDE_FROM_ALL)
