// DINOv2-Small (Oquab et al., 2023): a vision transformer on patches of 14 pixels, with a class token.

#include <format>
#include <numbers>

#include "stillwatch/nets/architectures/architectures.h"

namespace stillwatch::nets {
namespace {

constexpr int kVitChannels = 384;
constexpr int kVitHeads = 6;
constexpr int kVitBlocks = 12;
constexpr int kPatch = 14;
constexpr int kTrainedGrid = 37;
constexpr float kVitEpsilon = 1e-6F;

/// The class token and the patches, each with its position added. Positions were learned on one grid, and are
/// interpolated to the grid at hand.
Value embed(Layers& layers, const Weights& weights, const Value& patches) {
  Graph& graph = layers.graph();
  const Tensor positions = weights.tensor("embeddings.position_embeddings");
  Tensor token = weights.tensor("embeddings.cls_token");
  for (int c = 0; c < kVitChannels; ++c) token.values[c] += positions.values[c];

  const int cells = kTrainedGrid * kTrainedGrid;
  const Value trained = graph.floats({1, kVitChannels, kTrainedGrid, kTrainedGrid},
                                     transposed(std::span(positions.values).subspan(kVitChannels), cells));
  const Value size =
      graph.add("Concat", {graph.integers({1}), graph.add("Shape", {patches}, {{"start", 1}})}, {{"axis", 0}});
  const Value grid = graph.add("Resize", {trained, "", "", size}, {{"mode", "cubic"}});

  const Value per_picture =
      graph.add("Concat", {graph.add("Shape", {patches}, {{"end", 1}}), graph.integers({1, 1})}, {{"axis", 0}});
  return graph.add("Concat",
                   {graph.add("Expand", {layers.constant(token), per_picture}),
                    layers.tokens_of(layers.sum(patches, layers.from_fp32(grid)))},
                   {{"axis", 1}});
}

/// In the form that runtimes recognise and fuse.
Value gelu(Layers& layers, const Value& x) {
  Graph& graph = layers.graph();
  const auto number = [&](float value) { return graph.scalar(value, layers.real()); };
  const Value error_function = graph.add("Erf", {graph.add("Div", {x, number(std::numbers::sqrt2_v<float>)})});
  return graph.add("Mul", {graph.add("Mul", {x, layers.sum(error_function, number(1))}), number(0.5F)});
}

Value block(Layers& layers, const Weights& weights, const std::string& name, const Value& input) {
  const auto filters = [&](const std::string& layer) { return weights.filters(name + layer); };
  const auto gains = [&](const std::string& layer) { return weights.tensor(name + layer + ".lambda1").values; };

  Value y = layers.layer_norm(input, filters(".norm1"), kVitEpsilon);
  const Value queries = layers.dense(y, query_filters(filters(".attention.attention.query"), kVitHeads));
  const Value keys = layers.dense(y, filters(".attention.attention.key"));
  y = layers.attend(queries, keys, layers.dense(y, filters(".attention.attention.value")), kVitHeads, kVitChannels);
  const Value x = layers.sum(input, layers.dense(y, filters(".attention.output.dense").scaled(gains(".layer_scale1"))));

  y = gelu(layers, layers.dense(layers.layer_norm(x, filters(".norm2"), kVitEpsilon), filters(".mlp.fc1")));
  return layers.sum(x, layers.dense(y, filters(".mlp.fc2").scaled(gains(".layer_scale2"))));
}

}  // namespace

Offers dinov2(Layers& layers, const Weights& weights) {
  Graph& graph = layers.graph();
  const Value patches = layers.convolve_in_float(layers.pixels().value,
                                                 weights.filters("embeddings.patch_embeddings.projection"), kPatch, 0);
  Value x = embed(layers, weights, patches);
  for (int i = 0; i < kVitBlocks; ++i) x = block(layers, weights, std::format("encoder.layer.{}", i), x);
  x = layers.layer_norm(x, weights.filters("layernorm"), kVitEpsilon);

  const auto tokens = [&](int64_t first, int64_t end) {
    return graph.add("Slice", {x, graph.integers({first}), graph.integers({end}), graph.integers({1})});
  };
  const Value by_channel = graph.add("Transpose", {tokens(1, INT32_MAX)}, {{"perm", Shape{0, 2, 1}}});
  Offers offers = offers_of(layers, {{kPatch, {graph.add("Reshape", {by_channel, graph.add("Shape", {patches})})}}});
  offers.push_back({"pooled", graph.add("Flatten", {tokens(0, 1)}), {"batch", kVitChannels}});
  return offers;
}

}  // namespace stillwatch::nets
