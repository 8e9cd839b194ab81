stillwatch_library(detect PUBLIC stillwatch::image stillwatch::nets)
