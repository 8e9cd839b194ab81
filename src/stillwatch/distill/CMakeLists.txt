stillwatch_library(distill PUBLIC stillwatch::track stillwatch::fit)
stillwatch_public_headers(distill learning.h)
if(STILLWATCH_SANITIZE)
  stillwatch_compile_apart(FILES channels.cpp OPTIONS -O2)  # The tests spend most time here.
endif()
