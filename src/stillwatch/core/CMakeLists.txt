stillwatch_library(core PUBLIC spdlog::spdlog nlohmann_json::nlohmann_json Threads::Threads)
