tf_add_unit_test(ExplainTests USES TFExplain)
add_subdirectory(Fuzz EXCLUDE_FROM_ALL)
