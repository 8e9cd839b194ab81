stillwatch_test(discover stillwatch::pipeline)

add_executable(discover_bench ${PROJECT_SOURCE_DIR}/bench/discover.cpp)
target_link_libraries(discover_bench PRIVATE stillwatch::pipeline)
