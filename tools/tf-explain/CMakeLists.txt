tf_add_program(tf-explain USES TFExplain TFPTX TFReport)
