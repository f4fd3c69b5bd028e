# Not declared with tf_add_library: the runtime sees no LLVM header.
add_library(TFRuntime STATIC Device.cpp Driver.cpp KernelCache.cpp
  Signature.cpp Stream.cpp TensorMaps.cpp)
target_include_directories(TFRuntime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(TFRuntime PUBLIC cxx_std_20)
# For TMA's limits, whose header stands alone.
target_include_directories(TFRuntime PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(TFRuntime PRIVATE -Wall -Wextra -fno-exceptions)
target_link_libraries(TFRuntime PUBLIC ${CMAKE_DL_LIBS})
