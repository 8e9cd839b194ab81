find_package(httplib REQUIRED GLOBAL)
find_package(tomlplusplus REQUIRED GLOBAL)
find_package(SQLiteCpp REQUIRED GLOBAL)
find_package(prometheus-cpp REQUIRED GLOBAL)
pkg_check_modules(Mosquitto REQUIRED IMPORTED_TARGET GLOBAL libmosquitto)

stillwatch_library(service
  PUBLIC stillwatch::pipeline stillwatch::events
  PRIVATE httplib::httplib tomlplusplus::tomlplusplus SQLiteCpp prometheus-cpp::core CURL::libcurl OpenSSL::Crypto
          PkgConfig::Mosquitto opencv_imgcodecs)
# Its libraries are slow to optimise, and only what writes long answers is hot.
target_compile_options(stillwatch_service PRIVATE -Og)
if(NOT STILLWATCH_SANITIZE)
  set_source_files_properties(api/event_routes.cpp cameras/camera_state.cpp json.cpp outputs/metrics.cpp store/history.cpp
    store/records.cpp store/store_reader.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)
endif()
set_source_files_properties(outputs/home_assistant.cpp api/system_routes.cpp
  PROPERTIES COMPILE_DEFINITIONS STILLWATCH_VERSION="${PROJECT_VERSION}")

set(description ${PROJECT_SOURCE_DIR}/docs/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${description})
file(READ ${description} text)
file(CONFIGURE OUTPUT generated/openapi.inc CONTENT "R\"json(@text@)json\"" @ONLY)
set_source_files_properties(api/system_routes.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

set(page ${PROJECT_SOURCE_DIR}/web)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/generated/page_files.inc)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${page} ${page}/*.html ${page}/*.css ${page}/*.js ${page}/*.svg)
list(TRANSFORM files PREPEND ${page}/ OUTPUT_VARIABLE paths)
add_custom_command(OUTPUT ${embedded} DEPENDS ${embed} ${paths} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${page} "-DFILES=${files}" -DOUTPUT=${embedded} -P ${embed})
add_custom_target(stillwatch_page DEPENDS ${embedded})
add_dependencies(stillwatch_service stillwatch_page)
set_source_files_properties(api/page_routes.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
