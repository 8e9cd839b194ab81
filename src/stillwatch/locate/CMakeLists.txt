stillwatch_library(locate PUBLIC stillwatch::image stillwatch::flow stillwatch::nets stillwatch::fit)
# Their loops over pixels must be vectorised.
stillwatch_compile_apart(FILES motion/background.cpp motion/carry.cpp OPTIONS -O3 -fno-trapping-math)
if(STILLWATCH_SANITIZE)
  stillwatch_compile_apart(FILES student/channels.cpp OPTIONS -O2)  # The tests spend most time here.
endif()
