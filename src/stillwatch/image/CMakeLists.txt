stillwatch_library(image PUBLIC stillwatch::core opencv_core opencv_imgproc)
