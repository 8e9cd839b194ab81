// DETR (Carion et al., 2020): ResNet-50, a transformer that encodes its last map, and one that turns 100 learned
// queries into a class and a box each.

#include <cmath>
#include <format>
#include <numbers>

#include "stillwatch/nets/architectures/architectures.h"

namespace stillwatch::nets {
namespace {

constexpr int kChannels = 256;
constexpr int kHeads = 8;
constexpr int kBlocks = 6;
constexpr int kQueries = 100;
constexpr int kClasses = 92;
constexpr float kEpsilon = 1e-5F;

/// The sinusoidal positional encoding along the rows (axis 0) or columns (axis 1) of `map`, in that axis's half of the
/// channels, with zeros in the other half.
Value positional_encoding(Graph& graph, const Value& map, int axis) {
  constexpr int kHalf = kChannels / 2;
  constexpr float kPi = std::numbers::pi_v<float>;
  std::vector<float> frequencies(kChannels);
  std::vector<float> phases(kChannels);
  for (int i = 0; i < kHalf; ++i) {
    frequencies[axis * kHalf + i] = 2 * kPi / std::pow(10000.0F, static_cast<float>(i - i % 2) / kHalf);
    phases[axis * kHalf + i] = i % 2 == 0 ? 0 : kPi / 2;
  }
  const Value length = graph.add("Shape", {map}, {{"start", 2 + axis}, {"end", 3 + axis}});
  const Value ones = graph.add("Expand", {graph.scalar(1), length});
  const Value counts = graph.add("CumSum", {ones, graph.constant(Type::i64, {}, std::span<const int64_t>(Shape{0}))});
  const Value shares = graph.add("Div", {counts, graph.cast(length, Type::f32)});
  const Value along = graph.add("Reshape", {shares, graph.integers(axis == 0 ? Shape{-1, 1, 1} : Shape{1, -1, 1})});
  const Value angles = graph.add("Mul", {along, graph.floats({kChannels}, frequencies)});
  return graph.add("Sin", {graph.add("Add", {angles, graph.floats({kChannels}, phases)})});
}

/// Tokens without and with their positional encoding. Values come from the first; queries and keys from the second.
struct Tokens {
  Value plain;
  Value placed;
};

class Transformer {
 public:
  Transformer(Layers& layers, Weights weights) : layers_(layers), weights_(std::move(weights)) {}

  Tokens encode(Value x, const Value& positions) {
    for (int i = 0; i < kBlocks; ++i) {
      const std::string name = std::format("encoder.layers.{}", i);
      const Tokens tokens = place(x, positions);
      x = feed_forward(name, attend(name + ".self_attn", tokens, tokens));
    }
    return place(x, positions);
  }

  Value decode(const Tokens& memory) {
    Tensor learned = weights_.tensor("query_position_embeddings.weight");
    learned.shape = {1, kQueries, kChannels};
    const Value positions = layers_.constant(learned);
    Value x = attend_to_zeros("decoder.layers.0.self_attn");
    for (int i = 0; i < kBlocks; ++i) {
      const std::string name = std::format("decoder.layers.{}", i);
      const Tokens tokens = place(x, positions);
      const Value attended = i == 0 ? x : attend(name + ".self_attn", tokens, tokens);
      x = feed_forward(name, attend(name + ".encoder_attn", place(attended, positions), memory));
    }
    return norm("decoder.layernorm", x);
  }

 private:
  Tokens place(const Value& x, const Value& positions) { return {x, layers_.sum(x, positions)}; }
  Value norm(const std::string& name, const Value& x) {
    return layers_.layer_norm(x, weights_.filters(name), kEpsilon);
  }
  Value dense(const std::string& name, const Value& x) { return layers_.dense(x, weights_.filters(name)); }

  Value attend(const std::string& name, const Tokens& target, const Tokens& source) {
    const Value q = layers_.dense(target.placed, query_filters(weights_.filters(name + ".q_proj"), kHeads));
    const Value k = dense(name + ".k_proj", source.placed);
    const Value mixed = layers_.attend(q, k, dense(name + ".v_proj", source.plain), kHeads, kChannels);
    return norm(name + "_layer_norm", layers_.sum(dense(name + ".out_proj", mixed), target.plain));
  }

  /// The decoder starts from zeros, so every value that its first attention mixes is the same: the projection's bias.
  Value attend_to_zeros(const std::string& name) {
    const Value mixed = layers_.constant({{1, 1, kChannels}, weights_.filters(name + ".v_proj").bias});
    return norm(name + "_layer_norm", layers_.dense_in_float(mixed, weights_.filters(name + ".out_proj")));
  }

  Value feed_forward(const std::string& name, const Value& x) {
    const Value hidden = layers_.dense(x, weights_.filters(name + ".fc1"), Activation::relu);
    return norm(name + ".final_layer_norm", layers_.sum(dense(name + ".fc2", hidden), x));
  }

  Layers& layers_;
  Weights weights_;
};

}  // namespace

Offers detr(Layers& layers, const Weights& weights) {
  Graph& graph = layers.graph();
  const Pyramid pyramid = resnet_pyramid(layers, weights.under("model.backbone.conv_encoder.model."), layers.pixels());
  const Weights body = weights.under("model.");
  const Value map = layers.floats(layers.convolve(pyramid.at(32), body.filters("input_projection"), {}));
  const Value row_encoding = positional_encoding(graph, map, 0);
  const Value grid = layers.sum(row_encoding, positional_encoding(graph, map, 1));
  const Value positions = layers.from_fp32(graph.add("Reshape", {grid, graph.integers({1, -1, kChannels})}));

  Transformer transformer(layers, body);
  const Value answers = transformer.decode(transformer.encode(layers.tokens_of(map), positions));

  // The heads cost little, and rounding in them would move boxes and scores directly.
  const Value logits = layers.dense_in_float(answers, weights.filters("class_labels_classifier"));
  Value box = layers.dense_in_float(answers, weights.filters("bbox_predictor.layers.0"), Activation::relu);
  box = layers.dense_in_float(box, weights.filters("bbox_predictor.layers.1"), Activation::relu);
  box = graph.add("Sigmoid", {layers.dense_in_float(box, weights.filters("bbox_predictor.layers.2"))});
  return {{"logits", logits, {"batch", kQueries, kClasses}}, {"pred_boxes", box, {"batch", kQueries, 4}}};
}

}  // namespace stillwatch::nets
