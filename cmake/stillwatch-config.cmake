# find_package(stillwatch) gives a target for each folder of headers: stillwatch::pipeline, stillwatch::flow and so on.
function(stillwatch_import)
  # `make install` keeps the libraries that Stillwatch was built with in an environment of their own.
  cmake_path(SET own NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../stillwatch")
  if(EXISTS "${own}/conda-meta")
    list(PREPEND CMAKE_PREFIX_PATH "${own}")
  endif()
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/libraries.cmake")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/targets.cmake")
  if(EXISTS "${own}/conda-meta")
    # Its C++ library among them, which may be newer than that of the caller's compiler.
    target_link_directories(stillwatch::core INTERFACE "${own}/lib")
  endif()
endfunction()
stillwatch_import()
