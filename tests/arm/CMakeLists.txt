# The folders that have code for particular processors, built for 64-bit Arm and tested under QEMU: make test-arm
cmake_minimum_required(VERSION 4.4)
project(stillwatch_arm LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
add_compile_options(-O2 -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi)

foreach(package Threads nlohmann_json hwy GTest)
  find_package(${package} REQUIRED)
endforeach()
# Debian's OpenCV 4 has in imgproc what 5 has in geometry.
add_library(opencv_geometry INTERFACE IMPORTED)
# OpenCV's CMake package would need all its modules.
foreach(module opencv_core opencv_imgproc opencv_video)
  find_library(${module}_file ${module} REQUIRED)
  add_library(${module} UNKNOWN IMPORTED)
  set_target_properties(${module} PROPERTIES
    IMPORTED_LOCATION ${${module}_file} INTERFACE_INCLUDE_DIRECTORIES ${ARM_ROOT}/usr/include/opencv4)
endforeach()

include(../../cmake/targets.cmake)
enable_testing()
add_subdirectory(${STILLWATCH_ROOT}/src/stillwatch/core core)
add_subdirectory(${STILLWATCH_ROOT}/src/stillwatch/config config)
# The oldest core that boards have. QEMU's default has every extension, and would hide the use of one.
list(APPEND CMAKE_CROSSCOMPILING_EMULATOR -cpu cortex-a53)
foreach(folder flow fit)
  add_subdirectory(${STILLWATCH_ROOT}/src/stillwatch/${folder} ${folder})
  add_subdirectory(${STILLWATCH_ROOT}/tests/unit/${folder} ${folder}_test)
endforeach()

# On Arm, INT8 is left to ONNX Runtime. This must compile all the same, and say so.
add_executable(arm_test arm_test.cpp ${STILLWATCH_ROOT}/src/stillwatch/nets/int8/kernels.cpp)
set_target_properties(arm_test PROPERTIES UNITY_BUILD OFF)
target_link_libraries(arm_test PRIVATE stillwatch::flow hwy::hwy GTest::gtest_main)
add_test(NAME arm COMMAND arm_test --gtest_brief=1)
