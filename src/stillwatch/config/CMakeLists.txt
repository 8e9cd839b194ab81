stillwatch_library(config PUBLIC stillwatch::core)
stillwatch_public_headers(config field.h)
