#include "stillwatch/nets/int8/fused_layers.h"

#include "stillwatch/nets/int8/kernels.h"
#include "stillwatch/nets/int8/weights.h"

namespace stillwatch::nets::int8 {
namespace {

Value per_output(Graph& graph, std::vector<float> values) {
  values.resize(padded(static_cast<int>(values.size()), kBlockOutputs));
  return graph.floats({std::ssize(values)}, values);
}

/// The first four inputs of either operator.
std::vector<Value> operands(Graph& graph, const Value& input, const QuantisedFilters& filters) {
  const std::vector<int8_t> panels = packed(filters);
  const Shape shape{padded(filters.outputs, kBlockOutputs), padded(filters.depth, kBlockDepth)};
  return {input, graph.constant(Type::i8, shape, std::span(panels)), per_output(graph, filters.scales),
          per_output(graph, filters.bias)};
}

}  // namespace

Map FusedLayers::quantised(const Map& map) {
  if (map.quantiser) return map;
  Map result = QuantisedLayers::quantised(map);
  result.value = graph().add("Transpose", {result.value}, {{"perm", Shape{0, 2, 3, 1}}});
  return result;
}

Value FusedLayers::floats(const Map& map) {
  if (!map.quantiser) return map.value;
  const Value planes = graph().add("Transpose", {map.value}, {{"perm", Shape{0, 3, 1, 2}}});
  return QuantisedLayers::floats({planes, map.label, map.quantiser});
}

Map FusedLayers::convolve_levels(const Map& input, const Filters& filters, const ConvOptions& how) {
  constexpr float kToNearest = 0.5F;
  const Quantiser in = *input.quantiser;
  const Quantiser added = how.residual ? *how.residual->quantiser : Quantiser{0, 0};
  // The range of a ReLU's result starts at zero, so saturation to level 0 is the ReLU.
  const Quantiser out = quantiser_of(filters.name);
  QuantisedFilters levels = quantise_for_kernels(filters, input_means(filters));
  const std::vector<float> sums = levels.sums();
  for (int n = 0; n < levels.outputs; ++n) {
    levels.scales[n] *= in.scale / out.scale;
    levels.bias[n] = (levels.bias[n] - added.zero * added.scale) / out.scale + out.zero + kToNearest -
                     in.zero * sums[n] * levels.scales[n];
  }
  std::vector<Value> inputs = operands(graph(), input.value, levels);
  if (how.residual) inputs.push_back(how.residual->value);
  const Attributes attributes{{"outputs", levels.outputs},
                              {"side", side_of(filters)},
                              {"stride", how.stride},
                              {"zero", in.zero},
                              {"residual_scale", added.scale / out.scale}};
  return {graph().add("stillwatch:Convolution", inputs, attributes), filters.name, out};
}

Map FusedLayers::max_pool_levels(const Map& input, int side) {
  return {graph().add("com.microsoft:NhwcMaxPool", {input.value}, window(side, 2, (side - 1) / 2)), input.label,
          input.quantiser};
}

Value FusedLayers::dense_in_levels(const Value& input, const Filters& filters, Activation activation) {
  const QuantisedFilters levels = quantise_for_kernels(filters, input_means(filters));
  std::vector<Value> inputs = operands(graph(), input, levels);
  inputs.push_back(per_output(graph(), levels.sums()));
  return graph().add("stillwatch:Dense", inputs,
                     {{"outputs", levels.outputs}, {"relu", activation == Activation::relu ? 1 : 0}});
}

}  // namespace stillwatch::nets::int8
