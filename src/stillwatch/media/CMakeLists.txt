stillwatch_library(media PUBLIC stillwatch::image stillwatch::config PRIVATE spdlog::spdlog PkgConfig::StillwatchFFmpeg opencv_imgcodecs CURL::libcurl
  OpenSSL::SSL)
stillwatch_public_headers(media reader.h)
