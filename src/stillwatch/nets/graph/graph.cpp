#include "stillwatch/nets/graph/graph.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "stillwatch/nets/graph/half.h"
#include "stillwatch/nets/graph/onnx_fields.h"
#include "stillwatch/nets/graph/protobuf.h"

namespace stillwatch::nets {
namespace {

using protobuf::Message;

// The first set with LayerNormalization, and the last that JetPack 5's TensorRT reads.
constexpr int kOperatorSet = 17;
constexpr int kIrVersion = 8;

std::string encode_port(const std::string& port, const std::vector<Side>& sides, Type element) {
  using namespace onnx::value_info;
  Message dims;
  for (const Side& side : sides) {
    const int* length = std::get_if<int>(&side);
    dims.message(dim, length ? Message().integer(dim_value, *length) : Message().text(dim_param, std::get<1>(side)));
  }
  const Message tensor = Message().integer(elem_type, static_cast<int>(element)).message(shape, dims);
  return Message().text(name, port).message(type, Message().message(tensor_type, tensor)).bytes;
}

Message encode_attribute(const std::string& key, const Attributes::mapped_type& value) {
  using namespace onnx::attribute;
  Message message = Message().text(name, key);
  if (const auto* integer = std::get_if<int>(&value)) return message.integer(i, *integer).integer(type, type_int);
  if (const auto* real = std::get_if<float>(&value)) return message.real(f, *real).integer(type, type_float);
  if (const auto* text = std::get_if<std::string>(&value)) return message.text(s, *text).integer(type, type_string);
  for (const int64_t integer : std::get<Shape>(value)) message.integer(ints, integer);
  return message.integer(type, type_ints);
}

/// The domain and the name of "domain:Name" or "Name".
std::pair<std::string, std::string> split_op(const std::string& op) {
  const size_t colon = op.find(':');
  if (colon == std::string::npos) return {"", op};
  return {op.substr(0, colon), op.substr(colon + 1)};
}

}  // namespace

Value Graph::input(const std::string& name, const std::vector<Side>& sides, Type type) {
  inputs_.push_back(encode_port(name, sides, type));
  return name;
}

void Graph::output(const std::string& name, const Value& value, const std::vector<Side>& sides, Type type) {
  nodes_.push_back({"Identity", {value}, {name}});
  outputs_.emplace_back(name, encode_port(name, sides, type));
}

Value Graph::add(const std::string& op, std::vector<Value> inputs, Attributes attributes) {
  return add_several(op, 1, std::move(inputs), std::move(attributes)).front();
}

std::vector<Value> Graph::add_several(const std::string& op, int results, std::vector<Value> inputs,
                                      Attributes attributes) {
  std::vector<Value> outputs(results);
  for (int i = 0; i < results; ++i) outputs[i] = std::format("{}_{}_{}", split_op(op).second, nodes_.size(), i);
  nodes_.push_back({op, std::move(inputs), outputs, std::move(attributes)});
  return outputs;
}

Value Graph::floats(const Shape& shape, std::span<const float> values, Type type) {
  if (type == Type::f32) return constant(type, shape, values);
  const std::vector<uint16_t> halves = to_halves(values);
  return constant(type, shape, std::span(halves));
}

Value Graph::raw(Type type, const Shape& shape, std::string_view bytes) {
  using namespace onnx::tensor;
  Value value = std::format("constant_{}", constants_.size());
  Message tensor;
  for (const int64_t side : shape) tensor.integer(dims, side);
  tensor.integer(data_type, static_cast<int>(type)).text(name, value).text(raw_data, bytes);
  constants_.emplace_back(value, std::move(tensor.bytes));
  return value;
}

std::string Graph::to_onnx() const {
  std::set<Value> needed;
  for (const auto& [value, port] : outputs_) needed.insert(value);
  const auto is_needed = [&](const Node& node) {
    return std::ranges::any_of(node.outputs, [&](const Value& value) { return needed.contains(value); });
  };
  for (const Node& node : std::views::reverse(nodes_)) {
    if (is_needed(node)) needed.insert(node.inputs.begin(), node.inputs.end());
  }

  Message graph = Message().text(onnx::graph::name, name_);
  std::set<std::string> domains{""};
  for (const Node& node : nodes_) {
    if (!is_needed(node)) continue;
    const auto [domain, op] = split_op(node.op);
    domains.insert(domain);
    Message message;
    for (const Value& value : node.inputs) message.text(onnx::node::input, value);
    for (const Value& value : node.outputs) message.text(onnx::node::output, value);
    for (const auto& [key, value] : node.attributes) {
      message.message(onnx::node::attribute, encode_attribute(key, value));
    }
    message.text(onnx::node::name, node.outputs.front()).text(onnx::node::op_type, op).text(onnx::node::domain, domain);
    graph.message(onnx::graph::node, message);
  }
  for (const std::string& port : inputs_) graph.text(onnx::graph::input, port);
  for (const auto& [value, port] : outputs_) graph.text(onnx::graph::output, port);
  size_t size = graph.bytes.size();
  for (const auto& [value, tensor] : constants_) size += tensor.size() + 8;
  graph.bytes.reserve(size);
  for (const auto& [value, tensor] : constants_) {
    if (needed.contains(value)) graph.text(onnx::graph::initializer, tensor);
  }

  Message model = Message().integer(onnx::model::ir_version, kIrVersion).text(onnx::model::producer_name, "stillwatch");
  for (const std::string& domain : domains) {
    const int version = domain.empty() ? kOperatorSet : 1;
    model.message(onnx::model::opset_import,
                  Message().text(onnx::opset::domain, domain).integer(onnx::opset::version, version));
  }
  for (const auto& [key, value] : metadata_) {
    model.message(onnx::model::metadata_props, Message().text(onnx::entry::key, key).text(onnx::entry::value, value));
  }
  return std::move(model.message(onnx::model::graph, graph).bytes);
}

}  // namespace stillwatch::nets
