find_package(Eigen3 REQUIRED GLOBAL)
find_package(hwy REQUIRED GLOBAL)
stillwatch_library(fit PUBLIC stillwatch::core PRIVATE Eigen3::Eigen hwy::hwy)
