# The program with its completions and systemd unit, and the libraries as a CMake package. The service is only the program's.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libraries go") # Not lib64, where conda and Debian do not look.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY STILLWATCH_LIBRARIES)
# The first set needs none of FFmpeg, OpenCV and ONNX Runtime, so that a program which links only those needs none either.
set(numeric stillwatch_core stillwatch_config stillwatch_flow stillwatch_fit)
list(REMOVE_ITEM libraries ${numeric} stillwatch_service stillwatch_reports)
install(TARGETS ${numeric} EXPORT numeric FILE_SET HEADERS)
install(TARGETS ${libraries} EXPORT vision FILE_SET HEADERS)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/stillwatch)
foreach(set numeric vision)
  install(EXPORT ${set} NAMESPACE stillwatch:: FILE ${set}-targets.cmake DESTINATION ${package})
endforeach()
write_basic_package_version_file(stillwatch-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/stillwatch-config.cmake cmake/libraries.cmake ${PROJECT_BINARY_DIR}/stillwatch-config-version.cmake
  DESTINATION ${package})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(NOT STILLWATCH_PROGRAM)
  return()
endif()

# Its libraries are in the environment that `make install` makes for it, or else beside it, as in a conda environment.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE lib)
set(search $ORIGIN/${lib}/stillwatch/lib $ORIGIN/${lib} ${CMAKE_INSTALL_RPATH})
cmake_path(GET ONNXRUNTIME_LIBRARY PARENT_PATH runtime)
if(NOT runtime IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  list(PREPEND search ${runtime}) # A build for this board's GPU must not give way to conda's.
endif()
list(JOIN search : search)
set_target_properties(stillwatch PROPERTIES INSTALL_RPATH ${search})
install(TARGETS stillwatch)
# Conda's compiler adds its own environment after those, where INSTALL_REMOVE_ENVIRONMENT_RPATH does not look.
install(CODE "
  set(program \"${CMAKE_INSTALL_BINDIR}/stillwatch\")
  cmake_path(ABSOLUTE_PATH program BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
  file(RPATH_SET FILE \"\$ENV{DESTDIR}\${program}\" NEW_RPATH [[${search}]])")

set(share ${CMAKE_INSTALL_DATADIR})
install(FILES packaging/completion/stillwatch.bash DESTINATION ${share}/bash-completion/completions RENAME stillwatch)
install(FILES packaging/completion/stillwatch.zsh DESTINATION ${share}/zsh/site-functions RENAME _stillwatch)
install(FILES packaging/completion/stillwatch.fish DESTINATION ${share}/fish/vendor_completions.d)

# The unit names that `program` by its full path, which is known only when installing.
set(unit ${PROJECT_BINARY_DIR}/stillwatch.service)
install(CODE "configure_file([[${PROJECT_SOURCE_DIR}/packaging/stillwatch.service.in]] [[${unit}]] @ONLY)")
install(FILES ${unit} DESTINATION lib/systemd/system)
