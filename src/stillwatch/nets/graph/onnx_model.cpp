#include "stillwatch/nets/graph/onnx_model.h"

#include <algorithm>
#include <map>

#include "stillwatch/core/error.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/nets/graph/graph.h"
#include "stillwatch/nets/graph/onnx_fields.h"
#include "stillwatch/nets/graph/protobuf.h"

namespace stillwatch::nets {
namespace {

protobuf::Field field_of(std::string_view message, uint64_t number) {
  while (const auto field = protobuf::take_field(message)) {
    if (field->number == number) return *field;
  }
  return {};
}

size_t count_of(std::string_view message, uint64_t number) {
  size_t count = 0;
  while (const auto field = protobuf::take_field(message)) count += field->number == number ? 1 : 0;
  return count;
}

Type type_of(std::string_view tensor) { return static_cast<Type>(field_of(tensor, onnx::tensor::data_type).integer); }

bool quantises(std::string_view op) {
  return op.ends_with("uantizeLinear") || op.starts_with("QLinear") || op.ends_with("Integer");
}

}  // namespace

void check_onnx(std::string_view bytes, const std::string& name) {
  if (field_of(bytes, onnx::model::graph).text.empty()) {
    throw Error("cannot load {}: it is not an ONNX model, or it is cut short", name);
  }
}

MappedFile map_onnx(const std::filesystem::path& path) {
  MappedFile file(path, limits::kOnnxBytes);
  check_onnx(file.bytes(), path);
  return file;
}

bool has_narrow_weights(std::string_view onnx_bytes) {
  bool any = false;
  std::string_view graph = field_of(onnx_bytes, onnx::model::graph).text;
  while (const auto part = protobuf::take_field(graph)) {
    if (part->number != onnx::graph::initializer || type_of(part->text) != Type::i8) continue;
    // Zero points have fewer dimensions than weights.
    if (count_of(part->text, onnx::tensor::dims) < 2) continue;
    const std::string_view levels = field_of(part->text, onnx::tensor::raw_data).text;
    const auto is_wide = [](char level) { return std::abs(static_cast<int8_t>(level)) > 64; };
    if (levels.empty() || std::ranges::any_of(levels, is_wide)) return false;
    any = true;
  }
  return any;
}

Precision precision_of(std::string_view onnx_bytes) {
  std::map<Type, size_t> stored;
  std::string_view graph = field_of(onnx_bytes, onnx::model::graph).text;
  while (const auto part = protobuf::take_field(graph)) {
    if (part->number == onnx::graph::node && quantises(field_of(part->text, onnx::node::op_type).text)) {
      return Precision::int8;
    }
    if (part->number == onnx::graph::initializer) {
      stored[type_of(part->text)] += part->text.size();
    }
  }
  return stored[Type::f16] > stored[Type::f32] ? Precision::fp16 : Precision::fp32;
}

}  // namespace stillwatch::nets
