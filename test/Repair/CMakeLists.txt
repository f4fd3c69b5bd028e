tf_add_unit_test(RepairTests USES TFExplain)
