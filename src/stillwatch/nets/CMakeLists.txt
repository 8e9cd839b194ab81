find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)

stillwatch_library(nets
  PUBLIC stillwatch::config
  PRIVATE spdlog::spdlog stillwatch::onnxruntime CURL::libcurl OpenSSL::Crypto hwy::hwy ${CMAKE_DL_LIBS})
stillwatch_public_headers(nets backbone.h devices.h runtime.h tensor.h)
target_include_directories(stillwatch_nets SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
stillwatch_compile_apart(FILES int8/kernels.cpp)

# Cached graphs are keyed on the code that builds them, so that no change to it can leave a stale one in use.
file(GLOB builders CONFIGURE_DEPENDS architectures/* graph/* int8/*layers.* int8/weights.* int8/kernels.h build.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${builders})
set(digest "")
foreach(file ${builders})
  file(SHA256 ${file} part)
  string(SHA256 digest "${digest}${part}")
endforeach()
target_compile_definitions(stillwatch_nets PRIVATE STILLWATCH_BUILDER_DIGEST="${digest}")
