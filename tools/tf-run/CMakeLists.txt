tf_add_program(tf-run MLIR USES TFRun)

# tf-run-static needs only libc, so it can be carried to a machine with a GPU.
add_executable(tf-run-static EXCLUDE_FROM_ALL)
tf_configure_target(tf-run-static ON TFRun)
target_link_libraries(tf-run-static PRIVATE TFStaticMLIR)
add_custom_command(TARGET tf-run-static POST_BUILD
  COMMAND xz -1 --force --keep $<TARGET_FILE:tf-run-static>)
