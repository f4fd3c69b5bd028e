# The TileFerry:: names, the installed tree and the Debian package. They take in
# all that runtime/, lib/ and tools/ build by default.

set(products TFHeaders)
get_directory_property(directories SUBDIRECTORIES)
foreach(directory IN LISTS directories)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(optional ${target} EXCLUDE_FROM_ALL)
    if(NOT optional AND NOT type STREQUAL "UTILITY")
      list(APPEND products ${target})
    endif()
  endforeach()
endforeach()

foreach(target IN LISTS products)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(TileFerry::${target} ALIAS ${target})
  else()
    add_library(TileFerry::${target} ALIAS ${target})
  endif()
endforeach()

if(NOT TF_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/TileFerry)

install(TARGETS ${products} EXPORT TileFerry
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/ runtime/include/ ${PROJECT_BINARY_DIR}/include/
        TYPE INCLUDE
        FILES_MATCHING PATTERN *.h PATTERN *.td PATTERN *.inc)
install(DIRECTORY docs examples TYPE DOC PATTERN *.sh EXCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
tf_install_notices(${CMAKE_INSTALL_DOCDIR}/notices llvm-${LLVM_VERSION_MAJOR}-dev)

install(EXPORT TileFerry NAMESPACE TileFerry:: FILE TileFerryExports.cmake
        DESTINATION ${package_directory})
configure_package_config_file(cmake/TileFerryConfig.cmake.in
  package/TileFerryConfig.cmake INSTALL_DESTINATION ${package_directory}
  NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/TileFerryConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/
        DESTINATION ${package_directory})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME tileferry)
  set(CPACK_PACKAGE_CONTACT "The TileFerry project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "An MLIR dialect, a pass plugin and tools that report, repair and compile\n\
the copies of CUDA kernels, with their headers and libraries.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      "libmlir-${LLVM_VERSION_MAJOR}-dev, mlir-${LLVM_VERSION_MAJOR}-tools")
  include(CPack)
endif()
