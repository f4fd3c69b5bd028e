tf_add_unit_test(LayoutTests USES TFLayout)
add_subdirectory(CuTe EXCLUDE_FROM_ALL)
