find_package(httplib REQUIRED GLOBAL)
find_package(tomlplusplus REQUIRED GLOBAL)
find_package(SQLiteCpp REQUIRED GLOBAL)
find_package(prometheus-cpp REQUIRED GLOBAL)
pkg_check_modules(Mosquitto REQUIRED IMPORTED_TARGET GLOBAL libmosquitto)

stillwatch_library(service
  PUBLIC stillwatch::pipeline stillwatch::events
  PRIVATE spdlog::spdlog httplib::httplib tomlplusplus::tomlplusplus SQLiteCpp prometheus-cpp::core CURL::libcurl OpenSSL::SSL
          PkgConfig::Mosquitto opencv_imgcodecs)
target_compile_definitions(stillwatch_service PRIVATE STILLWATCH_VERSION="${PROJECT_VERSION}")
stillwatch_compile_apart(FILES config/toml_document.cpp http/server.cpp)

# The page's files, as a list of their paths and bytes.
set(page ${PROJECT_SOURCE_DIR}/web)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${page} ${page}/*.html ${page}/*.css ${page}/*.js ${page}/*.svg)
list(TRANSFORM files REPLACE ".+" "{\"\\0\", {\n#embed \"web/\\0\"\n}},\n")
list(JOIN files "" files)
file(CONFIGURE OUTPUT generated/page_files.inc CONTENT "@files@" @ONLY)
target_include_directories(stillwatch_service PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_options(stillwatch_service PRIVATE --embed-dir=${PROJECT_SOURCE_DIR})
