find_package(hwy REQUIRED GLOBAL)
stillwatch_library(flow PUBLIC stillwatch::core PRIVATE hwy::hwy)
