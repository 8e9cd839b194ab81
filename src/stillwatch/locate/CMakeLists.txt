stillwatch_library(locate PUBLIC stillwatch::distill)
