stillwatch_library(reports PUBLIC stillwatch::pipeline)
