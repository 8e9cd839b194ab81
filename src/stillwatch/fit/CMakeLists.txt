find_package(Eigen3 REQUIRED GLOBAL)
stillwatch_library(fit PUBLIC stillwatch::core PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> hwy::hwy)
if(STILLWATCH_SANITIZE)
  # Unless its vectors stay in registers, a test that fits a head takes minutes. Its heap accesses are still checked.
  set_source_files_properties(product_kernel.cpp PROPERTIES COMPILE_OPTIONS
    "-O2;-fno-sanitize=undefined;-fno-sanitize-address-use-after-scope;--param=asan-stack=0")
endif()
