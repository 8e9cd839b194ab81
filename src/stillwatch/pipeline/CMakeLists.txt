stillwatch_library(pipeline
  PUBLIC stillwatch::locate stillwatch::measure stillwatch::media stillwatch::scene stillwatch::discover
         stillwatch::synthetic
  PRIVATE opencv_video)
