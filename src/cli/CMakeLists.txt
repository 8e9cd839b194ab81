find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(stillwatch ${sources})
stillwatch_build_quickly(stillwatch stillwatch_precompiled)
target_compile_definitions(stillwatch PRIVATE CLI11_COMPILE STILLWATCH_VERSION="${PROJECT_VERSION}")
# CLI11_COMPILE keeps CLI11's bodies in this file, which then need not be compiled again when its neighbours change.
stillwatch_compile_apart(FILES cli11.cpp)
target_compile_options(stillwatch PRIVATE --embed-dir=${PROJECT_SOURCE_DIR})

get_property(libraries GLOBAL PROPERTY STILLWATCH_LIBRARIES)
target_link_libraries(stillwatch PRIVATE ${libraries} spdlog::spdlog CLI11::CLI11 indicators::indicators)
