stillwatch_library(locate PUBLIC stillwatch::distill)
stillwatch_public_headers(locate options.h selection.h)
