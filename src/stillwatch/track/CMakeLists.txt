stillwatch_library(track PUBLIC stillwatch::detect stillwatch::flow)
# Their loops over pixels must be vectorised.
stillwatch_compile_apart(FILES motion/background.cpp motion/template_tracker.cpp OPTIONS -O3 -fno-trapping-math)
