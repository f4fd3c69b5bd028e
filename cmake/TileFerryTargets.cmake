# How libraries, tools and tests are declared. Each takes every source file of
# its directory.
#
# A library brings the shared MLIR and LLVM, except to a target that has the
# property TF_PICKS_LLVM. Ours all have it, and pick one copy for themselves: the
# small static LLVMSupport, which starts ten times sooner, or all of MLIR.
set(TF_BRINGS_LLVM "$<NOT:$<BOOL:$<TARGET_PROPERTY:TF_PICKS_LLVM>>>")

# What users of a library get.
add_library(TFHeaders INTERFACE)
target_compile_features(TFHeaders INTERFACE cxx_std_20)
target_include_directories(TFHeaders INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(TFHeaders SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

# What only our own code gets.
add_library(TFOptions INTERFACE)
target_link_libraries(TFOptions INTERFACE TFHeaders)
target_compile_options(TFOptions INTERFACE
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  -fno-exceptions -fno-semantic-interposition -fvisibility-inlines-hidden)

# LLVMSupport's own link interface would pull in z3 and zstd, which we never call.
find_package(Threads REQUIRED)
add_library(TFStaticSupport INTERFACE)
target_link_libraries(TFStaticSupport INTERFACE
  $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle> Threads::Threads
  ${CMAKE_DL_LIBS})

add_library(TFSharedMLIR INTERFACE)
target_link_libraries(TFSharedMLIR INTERFACE MLIR LLVM)

# For what must run where there is only libc. It names the archives as files: as
# targets, they would bring the shared LLVM.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(JOIN archives "," archives)
add_library(TFStaticMLIR INTERFACE)
target_link_libraries(TFStaticMLIR INTERFACE
  "$<LINK_GROUP:RESCAN,${archives}>" -l:libz.a -l:libzstd.a Threads::Threads)
set(TF_STANDALONE_LINK_OPTIONS
    -static-libstdc++ -static-libgcc -s LINKER:--gc-sections)
target_link_options(TFStaticMLIR INTERFACE ${TF_STANDALONE_LINK_OPTIONS})

# One precompiled header for code without MLIR, and one for code with it.
foreach(flavor Core MLIR)
  set(anchor ${PROJECT_BINARY_DIR}/Precompiled${flavor}.cpp)
  file(CONFIGURE OUTPUT ${anchor} CONTENT "")
  add_library(TFPrecompiled${flavor} OBJECT ${anchor})
  target_link_libraries(TFPrecompiled${flavor} PRIVATE TFOptions)
  target_precompile_headers(TFPrecompiled${flavor} PRIVATE
    ${PROJECT_SOURCE_DIR}/cmake/Precompiled${flavor}.h)
endforeach()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(TFOptions INTERFACE "SHELL:-Xclang -fno-pch-timestamp")
endif()
# A precompiled header is only valid under the code model it was made with.
set(CMAKE_CXX_COMPILE_OPTIONS_PIE -fPIC)

function(tf_configure_target name uses_mlir)
  # A library may part its files into folders. A test folder holds other programs.
  set(glob GLOB)
  if(CMAKE_CURRENT_SOURCE_DIR MATCHES "/lib/[^/]+$")
    set(glob GLOB_RECURSE)
  endif()
  file(${glob} sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  target_sources(${name} PRIVATE ${sources})
  target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:TFOptions>
                                PUBLIC TFHeaders ${ARGN})
  set_target_properties(${name} PROPERTIES TF_PICKS_LLVM ON)
  if(uses_mlir)
    target_precompile_headers(${name} REUSE_FROM TFPrecompiledMLIR)
  else()
    target_precompile_headers(${name} REUSE_FROM TFPrecompiledCore)
  endif()
endfunction()

# tf_add_library(NAME [MLIR] [USES libraries...])
function(tf_add_library name)
  cmake_parse_arguments(ARG "MLIR" "" "USES" ${ARGN})
  add_library(${name} STATIC)
  tf_configure_target(${name} ${ARG_MLIR} ${ARG_USES})
  if(ARG_MLIR)
    target_link_libraries(${name} INTERFACE $<${TF_BRINGS_LLVM}:MLIR>)
  endif()
  target_link_libraries(${name} INTERFACE $<${TF_BRINGS_LLVM}:LLVM>)
endfunction()

# tf_add_program(NAME [MLIR] [USES libraries...])
function(tf_add_program name)
  cmake_parse_arguments(ARG "MLIR" "" "USES" ${ARGN})
  add_executable(${name})
  tf_configure_target(${name} ${ARG_MLIR} ${ARG_USES})
  target_link_libraries(${name} PRIVATE
    $<IF:$<BOOL:${ARG_MLIR}>,TFSharedMLIR,TFStaticSupport>)
endfunction()

# tf_add_unit_test(NAME [MLIR] [USES libraries...]): a GoogleTest program.
function(tf_add_unit_test name)
  tf_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  # Tests name their data relative to test/.
  add_test(NAME ${name} COMMAND ${name}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/test)
endfunction()

function(tf_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS
       ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH directory)
    add_subdirectory(${directory})
  endforeach()
endfunction()
