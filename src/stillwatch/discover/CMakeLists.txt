stillwatch_library(discover PUBLIC stillwatch::image stillwatch::nets stillwatch::fit)
