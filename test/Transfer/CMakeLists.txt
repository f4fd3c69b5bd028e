tf_add_unit_test(TransferTests USES TFTransfer)
