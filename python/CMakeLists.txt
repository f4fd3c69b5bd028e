# The module tileferry._core. It holds its own MLIR and LLVM and exports only its
# entry point, so it loads beside any other copy of them, such as Triton's.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(TFPython STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
                    NB_DOMAIN tileferry ${sources})
target_link_libraries(TFPython PRIVATE TFTensorCopy TFReport TFStaticMLIR)
target_link_options(TFPython PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/binding/exports.map)
set_target_properties(TFPython PROPERTIES
  OUTPUT_NAME _core TF_PICKS_LLVM ON INSTALL_RPATH ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tileferry)

if(SKBUILD)
  target_link_options(tf-explain PRIVATE ${TF_STANDALONE_LINK_OPTIONS})
  set_target_properties(tf-explain PROPERTIES INSTALL_RPATH "")
  install(TARGETS TFPython LIBRARY DESTINATION tileferry)
  install(TARGETS tf-explain RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})

  set(notices ${SKBUILD_METADATA_DIR}/licenses/notices)
  tf_install_notices(${notices} llvm-${LLVM_VERSION_MAJOR}-dev
                     libmlir-${LLVM_VERSION_MAJOR}-dev libzstd-dev zlib1g-dev)
  file(GLOB nanobind_license ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${nanobind_license} DESTINATION ${notices} RENAME nanobind.txt)
  # nanobind brings robin-map, whose notice is the first comment of its header.
  file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
  string(FIND "${header}" "#" end)
  string(SUBSTRING "${header}" 0 ${end} comment)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt "${comment}")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt DESTINATION ${notices})
else()
  # So that PYTHONPATH=build/python finds the whole package.
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
       tileferry/*.py)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tileferry)
  foreach(file IN LISTS files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file}
         ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
  endforeach()
endif()
