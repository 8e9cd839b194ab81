#include "stillwatch/nets/engine/session.h"

#include <onnxruntime_cxx_api.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/engine/providers.h"
#include "stillwatch/nets/graph/half.h"
#include "stillwatch/nets/int8/kernels.h"
#include "stillwatch/nets/int8/operators.h"

namespace stillwatch::nets {
namespace {

/// Shared, so that it outlives every session whatever the order at exit.
std::shared_ptr<Ort::Env> environment() {
  static const auto shared = [] {
    auto env = std::make_shared<Ort::Env>(ORT_LOGGING_LEVEL_FATAL, "stillwatch");  // Failures arrive as exceptions.
    env->DisableTelemetryEvents();
    return env;
  }();
  return shared;
}

Ort::SessionOptions runtime_options(const SessionOptions& options) {
  Ort::SessionOptions session;
  session.SetIntraOpNumThreads(options.threads);
  session.AddConfigEntry("session.intra_op.allow_spinning", "0");
  // Without this, products of full 8-bit weights saturate.
  if (options.full_range_weights) session.AddConfigEntry("session.x64quantprecision", "1");
  session.DisableMemPattern();  // It would keep a plan for every input size.
  if (int8::kernels_suit_cpu()) int8::add_operators(session);
  add_providers(session, options);
  return session;
}

Ort::Session load(const Ort::Env& env, const OnnxModel& model, const SessionOptions& options) {
  Ort::SessionOptions settings = runtime_options(options);
  const auto open = [&] {
    return model.bytes.empty() ? Ort::Session(env, model.path.c_str(), settings)
                               : Ort::Session(env, model.bytes.data(), model.bytes.size(), settings);
  };
  try {
    return open();
  } catch (const Ort::Exception&) {
    if (!options.full_range_weights) throw;
  }
  // The runtime's guard against saturation fails where layers share a weight or a zero point. Unfused, the same levels
  // are multiplied in float, which is right but slow.
  settings.AddConfigEntry("session.disable_quant_qdq", "1");
  Ort::Session unfused = open();
  spdlog::warn("{} runs no faster than fp32 on this CPU: export it with 7-bit weights, as docs/devices.md shows",
               model.path.string());
  return unfused;
}

std::string one_line(const Ort::Exception& error) {
  std::string text = error.what();
  std::ranges::replace(text, '\n', ' ');
  return text;
}

template <class T>
std::vector<float> converted(const Ort::Value& value, size_t count) {
  const T* first = value.GetTensorData<T>();
  return {first, first + count};
}

Tensor tensor_of(const Ort::Value& value, const std::string& model) {
  const auto info = value.GetTensorTypeAndShapeInfo();
  const size_t count = info.GetElementCount();
  switch (info.GetElementType()) {
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT:
      return {info.GetShape(), converted<float>(value, count)};
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16:
      return {info.GetShape(), from_halves({value.GetTensorData<uint16_t>(), count})};
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32:
      return {info.GetShape(), converted<int32_t>(value, count)};
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64:
      return {info.GetShape(), converted<int64_t>(value, count)};
    default:
      throw Error("cannot run {}: an output is not FP32, FP16 or a whole number of 32 or 64 bits", model);
  }
}

Shape shape_of(const Ort::TypeInfo& type) {
  return type.GetONNXType() == ONNX_TYPE_TENSOR ? type.GetTensorTypeAndShapeInfo().GetShape() : Shape{};
}

}  // namespace

struct Session::State {
  std::shared_ptr<Ort::Env> env = environment();
  Ort::Session session{nullptr};
  ONNXTensorElementDataType input_type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
};

Session::Session(const OnnxModel& model, const SessionOptions& options)
    : state_(std::make_unique<State>()), name_(model.path) {
  require_available(options.target);
  try {
    Ort::Session& session = state_->session;
    session = load(*state_->env, model, options);
    if (session.GetInputCount() != 1) {
      throw Error("cannot use {}: it has {} inputs, and only a picture can be given", name_, session.GetInputCount());
    }
    const Ort::AllocatorWithDefaultOptions allocator;
    const Ort::TypeInfo type = session.GetInputTypeInfo(0);
    input_ = {session.GetInputNameAllocated(0, allocator).get(), shape_of(type)};
    if (!input_.shape.empty()) state_->input_type = type.GetTensorTypeAndShapeInfo().GetElementType();
    for (size_t i = 0; i < session.GetOutputCount(); ++i) {
      outputs_.push_back({session.GetOutputNameAllocated(i, allocator).get(), shape_of(session.GetOutputTypeInfo(i))});
    }
  } catch (const Ort::Exception& error) {
    const OrtErrorCode code = error.GetOrtErrorCode();
    if (code == ORT_INVALID_PROTOBUF || code == ORT_NO_MODEL) {
      throw Error("cannot load {}: it is not an ONNX model, or it is cut short", name_);
    }
    throw Error("cannot load {} on {}: {}", name_, name_of(options.target.device), one_line(error));
  }
  if (state_->input_type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT &&
      state_->input_type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16) {
    throw Error("cannot use {}: its input is not an FP32 or FP16 tensor", name_);
  }
}

Session::~Session() = default;

std::optional<std::string> Session::metadata(const std::string& key) const {
  const Ort::AllocatorWithDefaultOptions allocator;
  const auto value = state_->session.GetModelMetadata().LookupCustomMetadataMapAllocated(key.c_str(), allocator);
  if (!value) return {};
  return value.get();
}

std::vector<Tensor> Session::run(const Tensor& input) const {
  const bool half = state_->input_type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16;
  const std::vector<uint16_t> halves = half ? to_halves(input.values) : std::vector<uint16_t>();
  const auto bytes = half ? std::as_bytes(std::span(halves)) : std::as_bytes(std::span(input.values));
  const char* input_name = input_.name.c_str();
  std::vector<const char*> output_names(outputs_.size());
  std::ranges::transform(outputs_, output_names.begin(), [](const Port& port) { return port.name.c_str(); });
  try {
    // The runtime does not write to inputs, though it takes them as writable.
    const Ort::Value value = Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault),
                                                      const_cast<std::byte*>(bytes.data()), bytes.size(),
                                                      input.shape.data(), input.shape.size(), state_->input_type);
    std::vector<Tensor> results;
    results.reserve(outputs_.size());
    for (const Ort::Value& result :
         state_->session.Run(Ort::RunOptions(), &input_name, &value, 1, output_names.data(), output_names.size())) {
      results.push_back(tensor_of(result, name_));
    }
    return results;
  } catch (const Ort::Exception& error) {
    throw Error("cannot run {}: {}", name_, one_line(error));
  }
}

}  // namespace stillwatch::nets
