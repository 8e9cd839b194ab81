stillwatch_library(detect PUBLIC stillwatch::image stillwatch::nets)
stillwatch_public_headers(detect detector.h)
