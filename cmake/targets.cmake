cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH STILLWATCH_ROOT)

# Shortens the build of a target, with the precompiled headers of the target `precompiled`, and by compiling the files of
# each folder as one. So the private names in a folder must differ. Groups by folder, unlike batches, stay as they are
# when a file is added.
function(stillwatch_build_quickly target precompiled)
  if(TARGET ${precompiled} AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
    # GCC uses them only with the macros that they were compiled with, and ccache must find what they include.
    target_link_libraries(${target} PRIVATE $<BUILD_LOCAL_INTERFACE:$<COMPILE_ONLY:spdlog::spdlog>>
      $<BUILD_LOCAL_INTERFACE:$<COMPILE_ONLY:opencv_imgproc>>)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  # GCC takes a file that is included for a header, where a member of a private type would be a mistake.
  target_compile_options(${target} PRIVATE $<$<BOOL:${CMAKE_UNITY_BUILD}>:-Wno-subobject-linkage>)
  # With its usual 128 MB, GCC spends a tenth of its time collecting garbage.
  target_compile_options(${target} PRIVATE $<$<BOOL:${CMAKE_UNITY_BUILD}>:--param=ggc-min-heapsize=600000>)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the target NAME, which holds cmake/precompiled.h and any further headers.
function(stillwatch_precompile name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${name} PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json opencv_imgproc)
  target_precompile_headers(${name} PRIVATE ${STILLWATCH_ROOT}/cmake/precompiled.h ${ARGN})
endfunction()

# Compiles FILES by themselves, with any OPTIONS: for those that Highway includes again for each instruction set, that set
# macros before they include a library, or that need other optimisations.
function(stillwatch_compile_apart)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "FILES;OPTIONS")
  set_source_files_properties(${arg_FILES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  set_property(SOURCE ${arg_FILES} APPEND PROPERTY COMPILE_OPTIONS ${arg_OPTIONS})
endfunction()

# Makes the current folder the library stillwatch::NAME. Further arguments go to target_link_libraries.
function(stillwatch_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(stillwatch_${name} STATIC ${sources})
  stillwatch_build_quickly(stillwatch_${name} stillwatch_precompiled)
  add_library(stillwatch::${name} ALIAS stillwatch_${name})
  target_include_directories(stillwatch_${name} PUBLIC $<BUILD_INTERFACE:${STILLWATCH_ROOT}/src>)
  target_compile_features(stillwatch_${name} PUBLIC cxx_std_23)
  set_target_properties(stillwatch_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(stillwatch_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY STILLWATCH_LIBRARIES stillwatch_${name})
endfunction()

# The headers of stillwatch::NAME that are installed: those that the manual and examples/ show, and what they include.
function(stillwatch_public_headers name)
  target_sources(stillwatch_${name} PUBLIC FILE_SET HEADERS BASE_DIRS ${STILLWATCH_ROOT}/src FILES ${ARGN})
endfunction()

# Makes the current folder the test program NAME_test. Further arguments are what it links besides stillwatch::NAME.
function(stillwatch_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  stillwatch_build_quickly(${name}_test stillwatch_precompiled_tests)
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
