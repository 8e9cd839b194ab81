#include "stillwatch/nets/engine/providers.h"

#include <onnxruntime_cxx_api.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>

#include "stillwatch/core/text.h"
#include "stillwatch/nets/engine/nvidia.h"
#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::nets {
namespace {

using Settings = std::map<std::string, std::string>;

/// Calls one of the runtime's functions that take settings as two arrays of C strings.
template <class Options, class Update>
void update(Options* options, Update function, const Settings& settings) {
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  Ort::ThrowOnError(function(options, keys.data(), values.data(), keys.size()));
}

void add_tensorrt(Ort::SessionOptions& session, const SessionOptions& options) {
  const Settings settings =
      tensorrt_settings(options, std::format("{}, TensorRT {}", *nvidia::gpu(), *nvidia::tensorrt_version()));
  if (std::filesystem::create_directories(settings.at("trt_engine_cache_path"))) {
    spdlog::info("building a TensorRT engine, which takes minutes the first time");
  }
  const OrtApi& api = Ort::GetApi();
  OrtTensorRTProviderOptionsV2* provider = nullptr;
  Ort::ThrowOnError(api.CreateTensorRTProviderOptions(&provider));
  const std::shared_ptr<OrtTensorRTProviderOptionsV2> owner(provider, api.ReleaseTensorRTProviderOptions);
  update(provider, api.UpdateTensorRTProviderOptions, settings);
  session.AppendExecutionProvider_TensorRT_V2(*provider);
}

void add_cuda(Ort::SessionOptions& session) {
  const OrtApi& api = Ort::GetApi();
  OrtCUDAProviderOptionsV2* provider = nullptr;
  Ort::ThrowOnError(api.CreateCUDAProviderOptions(&provider));
  const std::shared_ptr<OrtCUDAProviderOptionsV2> owner(provider, api.ReleaseCUDAProviderOptions);
  // By default every algorithm is timed again at each new input size, and the size changes from call to call.
  update(provider, api.UpdateCUDAProviderOptions, {{"cudnn_conv_algo_search", "HEURISTIC"}});
  session.AppendExecutionProvider_CUDA_V2(*provider);
}

}  // namespace

bool has_provider(Device device) {
  const char* name = device == Device::cuda ? "CUDAExecutionProvider" : "TensorrtExecutionProvider";
  return device == Device::cpu || std::ranges::contains(Ort::GetAvailableProviders(), name);
}

void add_providers(Ort::SessionOptions& session, const SessionOptions& options) {
  if (options.target.device == Device::cpu) return;
  if (options.target.device != Device::cuda) add_tensorrt(session, options);
  add_cuda(session);  // After TensorRT, it takes the nodes that TensorRT refuses.
}

Settings tensorrt_settings(const SessionOptions& options, const std::string& platform) {
  const auto flag = [](bool on) { return on ? "1" : "0"; };
  const Precision precision = options.target.precision;
  // INT8 graphs carry their own scales, so there is no calibration table. What they leave in float runs in FP16.
  Settings settings{{"trt_fp16_enable", flag(precision != Precision::fp32)},
                    {"trt_int8_enable", flag(precision == Precision::int8)},
                    {"trt_dla_enable", flag(options.target.device == Device::dla)},
                    {"trt_dla_core", "0"},
                    {"trt_engine_cache_enable", "1"}};
  if (const auto& sizes = options.sizes) {
    const auto profile = [&](const Shape& shape) { return std::format("{}:{}", sizes->input, join(shape, "x")); };
    settings["trt_profile_min_shapes"] = profile(sizes->least);
    settings["trt_profile_opt_shapes"] = profile(sizes->usual);
    settings["trt_profile_max_shapes"] = profile(sizes->most);
  }
  const std::string key = std::format("{} {} {} {}", options.model_key, settings, Ort::GetVersionString(), platform);
  settings["trt_engine_cache_path"] = options.engines_folder / checksum_of(key).substr(0, 16);
  return settings;
}

}  // namespace stillwatch::nets
