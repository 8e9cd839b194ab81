stillwatch_library(discover
  PUBLIC stillwatch::image stillwatch::nets stillwatch::fit
  PRIVATE opencv_imgcodecs OpenSSL::Crypto)
