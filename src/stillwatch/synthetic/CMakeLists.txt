stillwatch_library(synthetic PUBLIC stillwatch::image)
