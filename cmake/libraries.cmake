# What the installed libraries link. The build finds them with this file, and so does find_package(stillwatch).
# Each function lists in `missing` what it did not find.

# For core, config, flow and fit.
function(stillwatch_find_numeric_libraries missing)
  find_package(Threads QUIET)
  find_package(hwy QUIET GLOBAL)
  stillwatch_list_missing(${missing} Threads hwy)
  return(PROPAGATE ${missing})
endfunction()

function(stillwatch_find_vision_libraries missing)
  find_package(spdlog QUIET GLOBAL)
  find_package(OpenCV 5 QUIET GLOBAL COMPONENTS core geometry imgproc imgcodecs video)
  find_package(CURL QUIET GLOBAL)
  find_package(OpenSSL QUIET GLOBAL COMPONENTS Crypto SSL)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(StillwatchFFmpeg QUIET IMPORTED_TARGET GLOBAL
      libavformat>=62 libavcodec libavdevice libavutil libswscale)
  endif()
  set(FFmpeg_FOUND ${StillwatchFFmpeg_FOUND})

  # Not its CMake package: NVIDIA's builds have none, and conda-forge's names a folder without the headers.
  find_library(ONNXRUNTIME_LIBRARY onnxruntime)
  set(onnxruntime_FOUND ${ONNXRUNTIME_LIBRARY})
  if(onnxruntime_FOUND AND NOT TARGET stillwatch::onnxruntime)
    add_library(stillwatch::onnxruntime UNKNOWN IMPORTED GLOBAL)
    set_target_properties(stillwatch::onnxruntime PROPERTIES IMPORTED_LOCATION ${ONNXRUNTIME_LIBRARY})
  endif()
  stillwatch_list_missing(${missing} spdlog OpenCV CURL OpenSSL FFmpeg onnxruntime)
  return(PROPAGATE ${missing})
endfunction()

macro(stillwatch_list_missing list)
  set(${list} "")
  foreach(package ${ARGN})
    if(NOT ${package}_FOUND)
      list(APPEND ${list} ${package})
    endif()
  endforeach()
endmacro()
