stillwatch_library(discover
  PUBLIC stillwatch::image stillwatch::nets stillwatch::fit
  PRIVATE opencv_imgcodecs OpenSSL::Crypto)
stillwatch_public_headers(discover catalogue.h describer.h gatherer.h grouping.h recogniser.h track.h view.h)
