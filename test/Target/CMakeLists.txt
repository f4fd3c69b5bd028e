tf_add_unit_test(TargetTests USES TFTarget)
