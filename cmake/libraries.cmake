# What the installed libraries link. The build finds them with this file, and so does find_package(stillwatch).
find_package(Threads REQUIRED)
find_package(spdlog REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(OpenCV 5 REQUIRED GLOBAL COMPONENTS core geometry imgproc imgcodecs video)
find_package(hwy REQUIRED GLOBAL)
find_package(CURL REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL COMPONENTS Crypto)

find_package(PkgConfig REQUIRED)
pkg_check_modules(StillwatchFFmpeg REQUIRED IMPORTED_TARGET GLOBAL
  libavformat>=60.16 libavcodec libavdevice libavutil libswscale)

# Not its CMake package: NVIDIA's builds have none, and conda-forge's names a folder without the headers.
find_library(ONNXRUNTIME_LIBRARY onnxruntime REQUIRED)
if(NOT TARGET stillwatch::onnxruntime)
  add_library(stillwatch::onnxruntime UNKNOWN IMPORTED GLOBAL)
  set_target_properties(stillwatch::onnxruntime PROPERTIES IMPORTED_LOCATION ${ONNXRUNTIME_LIBRARY})
endif()
