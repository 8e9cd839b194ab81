# The targets, built as all else is, for the unit tests.
add_library(stillwatch_fuzz OBJECT targets.cpp text_targets.cpp model_targets.cpp service_targets.cpp libfuzzer.cpp)
add_library(stillwatch::fuzz ALIAS stillwatch_fuzz)
target_include_directories(stillwatch_fuzz PUBLIC .)
target_link_libraries(stillwatch_fuzz PUBLIC stillwatch::service PRIVATE $<COMPILE_ONLY:GTest::gmock>)
target_compile_options(stillwatch_fuzz PRIVATE -O0)
stillwatch_build_quickly(stillwatch_fuzz stillwatch_precompiled_tests)

# For scripts/fuzz.sh. Only the readers are compiled again, by Clang and instrumented; they take the place of their
# plain copies in the libraries.
set(readers
  core/bounded_files core/csv core/json core/region core/tensor_file core/versioned_json
  discover/catalogue discover/recogniser discover/track
  events/clock events/rules
  fit/head fit/matrix
  detect/labels distill/channels distill/learned distill/shapes distill/student
  measure/box_truth measure/sensors/smart_power
  media/url
  nets/calibration nets/graph/onnx_model nets/graph/protobuf
  pipeline/discovery/groups_file pipeline/discovery/views pipeline/datasets/scene_data
  scene/blend scene/cutout scene/novelty_detector scene/filter scene/heads scene/model_file
  service/config/camera_keys service/config/config service/config/overlay service/config/read_config
  service/config/section service/config/toml_document
  service/http/guard service/http/message service/http/router service/teaching/label_set)
list(TRANSFORM readers REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/stillwatch/\\0.cpp")
add_executable(fuzzer EXCLUDE_FROM_ALL ${readers})
target_link_libraries(fuzzer PRIVATE stillwatch::fuzz Eigen3::Eigen spdlog::spdlog tomlplusplus::tomlplusplus)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
target_compile_options(fuzzer PRIVATE ${sanitizers} -O0 -g1 -w -D_GLIBCXX_ASSERTIONS)
# A library's object holds a whole folder, so the plain copies are linked too. The first definition wins.
target_link_options(fuzzer PRIVATE ${sanitizers} LINKER:--allow-multiple-definition)
# Asked whether a letter such as é is a space, toml++ reaches a line that it calls unreachable. Optimised, it says no.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/stillwatch/service/config/toml_document.cpp
  PROPERTIES COMPILE_OPTIONS "-O1;-fno-sanitize=unreachable")
set(clang ${CMAKE_CURRENT_SOURCE_DIR}/with-clang.sh)
set_target_properties(fuzzer PROPERTIES
  CXX_COMPILER_LAUNCHER ${clang} CXX_LINKER_LAUNCHER ${clang} EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
