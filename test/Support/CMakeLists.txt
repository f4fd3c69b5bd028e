tf_add_unit_test(SupportTests USES TFSupport)
