stillwatch_library(locate PUBLIC stillwatch::image stillwatch::flow stillwatch::nets stillwatch::fit)
# Their loops over pixels must be vectorised.
set_source_files_properties(motion/background.cpp motion/carry.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
if(STILLWATCH_SANITIZE)
  set_source_files_properties(student/channels.cpp PROPERTIES COMPILE_OPTIONS -O2)  # The tests spend most time here.
endif()
