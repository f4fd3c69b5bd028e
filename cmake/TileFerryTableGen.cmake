# How TableGen runs on the .td files under include/tf.

find_program(TF_MLIR_TBLGEN mlir-tblgen REQUIRED
  PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)

# tf_tablegen(LIBRARY tf/X/Input.td tf/X/Output.inc options...): LIBRARY, and all
# that uses it, is compiled after the output is made.
function(tf_tablegen library input output)
  set(input ${PROJECT_SOURCE_DIR}/include/${input})
  set(output ${PROJECT_BINARY_DIR}/include/${output})
  cmake_path(GET output PARENT_PATH directory)
  file(MAKE_DIRECTORY ${directory})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${output}
    COMMAND ${TF_MLIR_TBLGEN} ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}/include
            ${input} --write-if-changed -o ${output} -d ${output}.d
    DEPENDS ${input}
    DEPFILE ${output}.d)
  if(NOT TARGET ${library}Generated)
    add_custom_target(${library}Generated)
    add_dependencies(${library} ${library}Generated)
  endif()
  target_sources(${library}Generated PRIVATE ${output})
endfunction()
