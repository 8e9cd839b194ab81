stillwatch_library(locate PUBLIC stillwatch::image stillwatch::flow stillwatch::nets stillwatch::fit)
set_source_files_properties(motion/carry.cpp PROPERTIES COMPILE_OPTIONS -O3)  # Its search must be vectorised.
