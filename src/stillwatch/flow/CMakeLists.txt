stillwatch_library(flow PUBLIC stillwatch::config PRIVATE hwy::hwy)
stillwatch_public_headers(flow farneback.h field.h options.h statistics.h)
# The kernels count on their short loops being unrolled. Their fused multiply-adds are written out, so that a pixel's
# result does not depend on which copy of a loop reached it.
stillwatch_compile_apart(FILES kernels/kernels.cpp OPTIONS -ffp-contract=off)
if(NOT STILLWATCH_SANITIZE)
  stillwatch_compile_apart(FILES kernels/kernels.cpp OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()
stillwatch_compile_apart(FILES statistics.cpp OPTIONS -fopenmp-simd -fno-math-errno)
