tf_add_library(TFRandomKernels USES TFTransfer)
target_include_directories(TFRandomKernels INTERFACE .)
