stillwatch_library(locate PUBLIC stillwatch::image stillwatch::flow stillwatch::nets stillwatch::fit)
set_source_files_properties(motion/carry.cpp PROPERTIES COMPILE_OPTIONS -O3)  # Its search must be vectorised.
if(STILLWATCH_SANITIZE)
  set_source_files_properties(student/channels.cpp PROPERTIES COMPILE_OPTIONS -O2)  # The tests spend most time here.
endif()
