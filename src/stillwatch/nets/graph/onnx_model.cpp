#include "stillwatch/nets/graph/onnx_model.h"

#include <map>

#include "stillwatch/nets/graph/graph.h"
#include "stillwatch/nets/graph/onnx_fields.h"
#include "stillwatch/nets/graph/protobuf.h"

namespace stillwatch::nets {
namespace {

protobuf::Field field_of(std::string_view message, uint64_t number) {
  for (const protobuf::Field& field : protobuf::fields_of(message)) {
    if (field.number == number) return field;
  }
  return {};
}

bool quantises(std::string_view op) {
  return op.ends_with("uantizeLinear") || op.starts_with("QLinear") || op.ends_with("Integer");
}

}  // namespace

bool is_onnx(std::string_view bytes) { return !field_of(bytes, onnx::model::graph).text.empty(); }

bool is_ours(std::string_view onnx_bytes) { return field_of(onnx_bytes, onnx::model::producer_name).text == kProducer; }

Precision precision_of(std::string_view onnx_bytes) {
  std::map<Type, size_t> stored;
  for (const protobuf::Field& part : protobuf::fields_of(field_of(onnx_bytes, onnx::model::graph).text)) {
    if (part.number == onnx::graph::node && quantises(field_of(part.text, onnx::node::op_type).text)) {
      return Precision::int8;
    }
    if (part.number == onnx::graph::initializer) {
      stored[static_cast<Type>(field_of(part.text, onnx::tensor::data_type).integer)] += part.text.size();
    }
  }
  return stored[Type::f16] > stored[Type::f32] ? Precision::fp16 : Precision::fp32;
}

}  // namespace stillwatch::nets
