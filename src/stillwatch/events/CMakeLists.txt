stillwatch_library(events PUBLIC stillwatch::image)
stillwatch_public_headers(events event.h layout.h rules.h)
