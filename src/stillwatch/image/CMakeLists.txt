stillwatch_library(image PUBLIC stillwatch::core opencv_core opencv_geometry opencv_imgproc)
