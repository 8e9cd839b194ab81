stillwatch_library(media PUBLIC stillwatch::image PRIVATE PkgConfig::StillwatchFFmpeg opencv_imgcodecs CURL::libcurl)
