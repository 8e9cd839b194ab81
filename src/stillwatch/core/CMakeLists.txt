stillwatch_library(core PUBLIC Threads::Threads $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>)
stillwatch_public_headers(core bounded_files.h error.h files.h geometry.h object.h progress.h region.h sampling.h
  tensor_file.h thread_pool.h timing.h)
