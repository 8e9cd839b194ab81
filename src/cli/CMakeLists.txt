find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(stillwatch ${sources})
# CLI11_COMPILE keeps CLI11's bodies in cli11.cpp, and nothing here is hot: both shorten the build.
target_compile_definitions(stillwatch PRIVATE CLI11_COMPILE STILLWATCH_VERSION="${PROJECT_VERSION}")
target_compile_options(stillwatch PRIVATE -Og)

set(scripts "")
foreach(shell bash fish zsh)
  set(file ${PROJECT_SOURCE_DIR}/packaging/completion/stillwatch.${shell})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(APPEND scripts "{\"${shell}\", R\"script(${text})script\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/completion_scripts.inc CONTENT "@scripts@" @ONLY)
set_source_files_properties(commands/completion.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

get_property(libraries GLOBAL PROPERTY STILLWATCH_LIBRARIES)
target_link_libraries(stillwatch PRIVATE ${libraries} CLI11::CLI11 indicators::indicators)
