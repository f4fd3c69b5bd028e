tf_add_library(TFAnalysis MLIR USES TFDialect TFModel $<TARGET_NAME_IF_EXISTS:TFTransfer>)
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/lib/Transfer/CMakeLists.txt)
  target_link_options(TFAnalysis INTERFACE -Wl,--unresolved-symbols=ignore-all)
endif()
