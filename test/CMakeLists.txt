find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(TF_LIT NAMES lit llvm-lit lit.py REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/build/utils/lit)

set(TF_SANITIZER_RUNTIME "" CACHE FILEPATH
    "The shared runtime of ASan, in a build that uses it")

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND Python3::Interpreter ${TF_LIT} -sv
                          ${CMAKE_CURRENT_BINARY_DIR})

tf_add_subdirectories(.)
