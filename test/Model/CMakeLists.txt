tf_add_unit_test(ModelTests USES TFModel)
