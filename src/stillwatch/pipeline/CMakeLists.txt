stillwatch_library(pipeline
  PUBLIC stillwatch::locate stillwatch::measure stillwatch::media $<TARGET_NAME_IF_EXISTS:stillwatch::scene> $<TARGET_NAME_IF_EXISTS:stillwatch::discover> stillwatch::synthetic
  PRIVATE opencv_video)
