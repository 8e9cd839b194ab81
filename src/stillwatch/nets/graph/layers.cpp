#include "stillwatch/nets/graph/layers.h"

namespace stillwatch::nets {

Map Layers::pixels() { return {from_fp32(graph_.input("pixel_values", {"batch", 3, "height", "width"})), "pixels"}; }

void Layers::output(const std::string& name, const Value& value, const std::vector<Side>& sides) {
  graph_.output(name, real_ == Type::f32 ? value : graph_.cast(value, Type::f32), sides);
}

Attributes Layers::window(int side, int stride, int padding) {
  return {{"kernel_shape", Shape(2, side)}, {"strides", Shape(2, stride)}, {"pads", Shape(4, padding)}};
}

Value Layers::activate(const Value& input, Activation activation) {
  return activation == Activation::relu ? graph_.add("Relu", {input}) : input;
}

Value Layers::finish(const Value& convolved, const ConvOptions& how) {
  return activate(how.residual ? sum(convolved, floats(*how.residual)) : convolved, how.activation);
}

Map Layers::convolve(const Map& input, const Filters& filters, const ConvOptions& how) {
  const int groups = how.depthwise ? filters.outputs() : 1;
  return {finish(convolve_in_float(floats(input), filters, how.stride, side_of(filters) / 2, groups), how),
          filters.name};
}

Value Layers::convolve_in_float(const Value& input, const Filters& filters, int stride, int padding, int groups) {
  Attributes attributes = window(side_of(filters), stride, padding);
  attributes["group"] = groups;
  return graph_.add("Conv", {input, constant(filters.weights), constant({{filters.outputs()}, filters.bias})},
                    attributes);
}

Map Layers::max_pool(const Map& input, int side) {
  return {graph_.add("MaxPool", {floats(input)}, window(side, 2, (side - 1) / 2)), input.label};
}

Value Layers::dense(const Value& input, const Filters& filters, Activation activation) {
  return dense_in_float(input, filters, activation);
}

Value Layers::dense_in_float(const Value& input, const Filters& filters, Activation activation) {
  const Tensor matrix{{filters.inputs(), filters.outputs()},
                      transposed<float>(filters.weights.values, filters.outputs())};
  const Value product = graph_.add("MatMul", {input, constant(matrix)});
  return activate(sum(product, constant({{filters.outputs()}, filters.bias})), activation);
}

Value Layers::attend(const Value& queries, const Value& keys, const Value& values, int heads, int channels) {
  const Value by_head = graph_.integers({0, 0, heads, channels / heads});
  const auto split = [&](const Value& tokens, const Shape& order) {
    return graph_.add("Transpose", {graph_.add("Reshape", {tokens, by_head})}, {{"perm", order}});
  };
  const Value scores = graph_.add("MatMul", {split(queries, {0, 2, 1, 3}), split(keys, {0, 2, 3, 1})});
  const Value mixed = graph_.add("MatMul", {graph_.add("Softmax", {scores}), split(values, {0, 2, 1, 3})});
  const Value by_token = graph_.add("Transpose", {mixed}, {{"perm", Shape{0, 2, 1, 3}}});
  return graph_.add("Reshape", {by_token, graph_.integers({0, 0, channels})});
}

Value Layers::layer_norm(const Value& input, const Filters& norm, float epsilon) {
  return graph_.add("LayerNormalization", {input, constant(norm.weights), constant({{norm.outputs()}, norm.bias})},
                    {{"epsilon", epsilon}});
}

Value Layers::tokens_of(const Value& map) {
  const Value flat = graph_.add("Reshape", {map, graph_.integers({0, 0, -1})});
  return graph_.add("Transpose", {flat}, {{"perm", Shape{0, 2, 1}}});
}

}  // namespace stillwatch::nets
