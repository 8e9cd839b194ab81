# What several folders use. A library that one folder alone needs is found there.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED GLOBAL)
find_package(spdlog REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(OpenCV REQUIRED GLOBAL COMPONENTS core imgproc imgcodecs video)

stillwatch_add_folders()
