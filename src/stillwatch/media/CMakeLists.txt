find_package(PkgConfig REQUIRED)
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET GLOBAL libavformat>=60.16 libavcodec libavdevice libavutil libswscale)
stillwatch_library(media PUBLIC stillwatch::image PRIVATE PkgConfig::FFmpeg opencv_imgcodecs)
