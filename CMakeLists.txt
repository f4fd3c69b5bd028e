cmake_minimum_required(VERSION 3.25)
project(TileFerry VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Tells how efficiently each copy in a GPU kernel moves its bytes")

option(TF_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TF_INSTALL "Add the rules that install TileFerry" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "TileFerry needs LLVM and MLIR 22, but found "
                      "${LLVM_PACKAGE_VERSION}; set MLIR_DIR")
endif()
list(APPEND CMAKE_MODULE_PATH
     ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR} ${PROJECT_SOURCE_DIR}/cmake)
# Installed tools need MLIR where it is, and nothing else, so they may be moved.
set(CMAKE_INSTALL_RPATH ${LLVM_LIBRARY_DIR})
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_INSTALL_DOCDIR)
  # Debian looks for a package's copyright file under its name.
  set(CMAKE_INSTALL_DOCDIR share/doc/tileferry)
endif()
include(GNUInstallDirs)
include(TileFerryNotices)
include(TileFerryTargets)

add_subdirectory(runtime)
tf_add_subdirectories(lib)
tf_add_subdirectories(tools)
include(TileFerryInstall)

# The Python module is for a wheel, or for the environment that scripts/test makes.
file(GLOB venv_python CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/venv/bin/python)
if(venv_python)
  set(Python_EXECUTABLE ${venv_python})
endif()
if(venv_python OR (SKBUILD AND PROJECT_IS_TOP_LEVEL))
  add_subdirectory(python)
endif()

if(TF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
