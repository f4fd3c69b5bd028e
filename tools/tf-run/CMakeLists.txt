tf_add_program(tf-run MLIR USES TFRun)

# tf-run-static needs only libc, so it can be carried to a machine with a GPU.
# It names the archives as files: as targets, they would bring the shared LLVM.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(JOIN archives "," archives)
add_executable(tf-run-static EXCLUDE_FROM_ALL)
tf_configure_target(tf-run-static ON TFRun)
target_link_libraries(tf-run-static PRIVATE
  "$<LINK_GROUP:RESCAN,${archives}>" -l:libz.a -l:libzstd.a Threads::Threads)
target_link_options(tf-run-static PRIVATE
  -static-libstdc++ -static-libgcc -s LINKER:--gc-sections)
add_custom_command(TARGET tf-run-static POST_BUILD
  COMMAND xz -1 --force --keep $<TARGET_FILE:tf-run-static>)
