stillwatch_library(scene PUBLIC stillwatch::fit stillwatch::image stillwatch::nets PRIVATE stillwatch::flow)
