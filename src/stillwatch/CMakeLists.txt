include(${PROJECT_SOURCE_DIR}/cmake/libraries.cmake)
stillwatch_precompile(stillwatch_precompiled)
stillwatch_add_folders()
