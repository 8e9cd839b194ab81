include(${PROJECT_SOURCE_DIR}/cmake/libraries.cmake)
stillwatch_add_folders()
