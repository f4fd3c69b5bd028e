tf_add_unit_test(PTXTests USES TFPTX)
