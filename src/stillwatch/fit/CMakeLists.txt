find_package(Eigen3 REQUIRED GLOBAL)
stillwatch_library(fit PUBLIC stillwatch::core PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> hwy::hwy)
stillwatch_public_headers(fit head.h loss.h matrix.h refeed.h trainer.h)
stillwatch_compile_apart(FILES product_kernel.cpp)
if(STILLWATCH_SANITIZE)
  # Unless its vectors stay in registers, a test that fits a head takes minutes. Its heap accesses are still checked.
  stillwatch_compile_apart(FILES product_kernel.cpp
    OPTIONS -O2 -fno-sanitize=undefined -fno-sanitize-address-use-after-scope --param=asan-stack=0)
endif()
