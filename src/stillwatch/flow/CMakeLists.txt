find_package(hwy REQUIRED GLOBAL)
stillwatch_library(flow PUBLIC stillwatch::core PRIVATE hwy::hwy)
# Fused multiply-adds are written out, so that a pixel's result does not depend on which copy of a loop reached it.
set_source_files_properties(kernels/kernels.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
