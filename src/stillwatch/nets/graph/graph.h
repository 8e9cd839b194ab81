#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "stillwatch/core/tensor_file.h"

namespace stillwatch::nets {

/// Element types, numbered as in ONNX.
enum class Type { f32 = 1, u8 = 2, i8 = 3, i32 = 6, i64 = 7, f16 = 10 };

/// The name of a tensor in a graph.
using Value = std::string;
using Attributes = std::map<std::string, std::variant<int, float, std::string, Shape>>;
/// A dimension of an input or output: its length, or a name if it is dynamic.
using Side = std::variant<int, std::string>;

/// An ONNX graph of operator set 17, as it is put together.
class Graph {
 public:
  explicit Graph(std::string name) : name_(std::move(name)) {}

  Value input(const std::string& name, const std::vector<Side>& sides, Type type = Type::f32);
  void output(const std::string& name, const Value& value, const std::vector<Side>& sides, Type type = Type::f32);

  /// Adds an operator with one result. One from outside ONNX's own set is written "domain:Name".
  Value add(const std::string& op, std::vector<Value> inputs, Attributes attributes = {});
  std::vector<Value> add_several(const std::string& op, int results, std::vector<Value> inputs,
                                 Attributes attributes = {});
  Value cast(const Value& value, Type type) { return add("Cast", {value}, {{"to", static_cast<int>(type)}}); }

  /// `type` is f32 or f16.
  Value floats(const Shape& shape, std::span<const float> values, Type type = Type::f32);
  Value scalar(float value, Type type = Type::f32) { return floats({}, {&value, 1}, type); }
  Value integers(const Shape& values) { return constant(Type::i64, {std::ssize(values)}, std::span(values)); }
  template <class T>
  Value constant(Type type, const Shape& shape, std::span<T> values) {
    return raw(type, shape, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  void set_metadata(const std::string& key, const std::string& value) { metadata_[key] = value; }

  /// The bytes of an ONNX file, without whatever no output depends on.
  std::string to_onnx() const;

 private:
  struct Node {
    std::string op;
    std::vector<Value> inputs;
    std::vector<Value> outputs;
    Attributes attributes;
  };
  Value raw(Type type, const Shape& shape, std::string_view bytes);

  std::string name_;
  std::vector<Node> nodes_;
  // Already encoded.
  std::vector<std::string> inputs_;
  std::vector<std::pair<Value, std::string>> outputs_;
  std::vector<std::pair<Value, std::string>> constants_;
  std::map<std::string, std::string> metadata_;
};

}  // namespace stillwatch::nets
