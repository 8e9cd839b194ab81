stillwatch_library(image PUBLIC stillwatch::core opencv_core opencv_geometry opencv_imgproc)
stillwatch_public_headers(image picture.h)
