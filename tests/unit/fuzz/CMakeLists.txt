add_subdirectory(${PROJECT_SOURCE_DIR}/tests/fuzz targets)
stillwatch_test(fuzz)
