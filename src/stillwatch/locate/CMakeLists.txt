stillwatch_library(locate PUBLIC stillwatch::image stillwatch::flow stillwatch::nets stillwatch::fit)
