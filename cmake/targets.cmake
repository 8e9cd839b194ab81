cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH STILLWATCH_ROOT)

# Makes the current folder the library stillwatch::NAME. Further arguments go to target_link_libraries.
function(stillwatch_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(stillwatch_${name} STATIC ${sources})
  add_library(stillwatch::${name} ALIAS stillwatch_${name})
  target_include_directories(stillwatch_${name} PUBLIC $<BUILD_INTERFACE:${STILLWATCH_ROOT}/src>)
  target_compile_features(stillwatch_${name} PUBLIC cxx_std_20)
  set_target_properties(stillwatch_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(stillwatch_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY STILLWATCH_LIBRARIES stillwatch_${name})
endfunction()

# Makes the current folder the test program NAME_test. Further arguments are what it links besides stillwatch::NAME.
function(stillwatch_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${STILLWATCH_ROOT}/tests/unit)
  target_compile_definitions(${name}_test PRIVATE STILLWATCH_TESTS_DIR="${STILLWATCH_ROOT}/tests")
  # Optimising assertions costs more time than running them.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE stillwatch::${name} GTest::gmock GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  # Tests run side by side, and OpenCV's idle threads would spin. ASan's fake stacks make the fitting tests several times slower.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "OMP_NUM_THREADS=1;OPENCV_FOR_THREADS_NUM=1;ASAN_OPTIONS=detect_stack_use_after_return=0;LSAN_OPTIONS=suppressions=${STILLWATCH_ROOT}/tests/unit/leak-suppressions.txt")
endfunction()

# Adds every folder here that has a CMakeLists.txt.
function(stillwatch_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
