# Not declared with tf_add_library: the runtime sees no LLVM header.
add_library(TFRuntime STATIC Device.cpp Driver.cpp Signature.cpp)
target_include_directories(TFRuntime PUBLIC include)
target_compile_options(TFRuntime PRIVATE -Wall -Wextra -fno-exceptions)
target_link_libraries(TFRuntime PUBLIC ${CMAKE_DL_LIBS})
