# A project of its own, which uses an installed TileFerry:
#
#   cmake -S test/Consumer -B consumer -DCMAKE_PREFIX_PATH=PREFIX

cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C CXX)

# TileFerry's own build, which has the same targets, takes this in as well.
if(PROJECT_IS_TOP_LEVEL)
  find_package(TileFerry REQUIRED)
endif()

add_executable(consumer Main.cpp)
target_link_libraries(consumer PRIVATE TileFerry::TFTransforms)
set_target_properties(consumer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
