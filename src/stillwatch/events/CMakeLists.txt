stillwatch_library(events PUBLIC stillwatch::image)
