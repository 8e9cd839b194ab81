stillwatch_library(flow PUBLIC stillwatch::core PRIVATE hwy::hwy)
# The kernels count on their short loops being unrolled. Their fused multiply-adds are written out, so that a pixel's
# result does not depend on which copy of a loop reached it.
set_source_files_properties(kernels/kernels.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
if(NOT STILLWATCH_SANITIZE)
  set_property(SOURCE kernels/kernels.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()
set_source_files_properties(statistics.cpp PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-math-errno")
