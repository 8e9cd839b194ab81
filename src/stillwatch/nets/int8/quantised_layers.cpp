#include "stillwatch/nets/int8/quantised_layers.h"

#include <algorithm>
#include <cmath>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/int8/weights.h"

namespace stillwatch::nets::int8 {

Quantiser QuantisedLayers::quantiser_of(const std::string& label) const {
  const auto found = calibration_.ranges.find(label);
  if (found == calibration_.ranges.end()) throw Error("the calibration has no range for {}: calibrate again", label);
  const float low = std::min(found->second.low, 0.0F);
  const float high = std::max(found->second.high, 1e-2F);
  if (levels_ == Levels::symmetric) return {std::max(-low, high) / 127, 0};
  const float scale = (high - low) / 255;
  return {scale, static_cast<int>(std::lround(-low / scale))};
}

std::span<const float> QuantisedLayers::input_means(const Filters& filters) const {
  const auto found = calibration_.input_means.find(filters.name);
  if (found == calibration_.input_means.end()) return {};
  return found->second;
}

Value QuantisedLayers::convert(const std::string& op, const Value& value, Quantiser quantiser) {
  const auto zero = static_cast<uint8_t>(quantiser.zero);
  const Value zero_point = graph().constant(levels_ == Levels::offset ? Type::u8 : Type::i8, {}, std::span(&zero, 1));
  return graph().add(op, {value, graph().scalar(quantiser.scale), zero_point});
}

Map QuantisedLayers::quantised(const Map& map) {
  if (map.quantiser) return map;
  const Quantiser quantiser = quantiser_of(map.label);
  return {convert("QuantizeLinear", map.value, quantiser), map.label, quantiser};
}

Value QuantisedLayers::floats(const Map& map) {
  return map.quantiser ? convert("DequantizeLinear", map.value, *map.quantiser) : map.value;
}

Map QuantisedLayers::convolve(const Map& input, const Filters& filters, const ConvOptions& how) {
  if (how.depthwise || calibration_.leaves_in_float(filters.name)) return Layers::convolve(input, filters, how);
  ConvOptions in_levels = how;
  if (how.residual) in_levels.residual = quantised(*how.residual);
  return convolve_levels(quantised(input), filters, in_levels);
}

Map QuantisedLayers::convolve_levels(const Map& input, const Filters& filters, const ConvOptions& how) {
  const QuantisedFilters levels = quantise_for_any_runtime(filters, input_means(filters));
  const Shape each{levels.outputs};
  const std::vector<int8_t> zeros(levels.outputs);
  const Value weights =
      graph().add("DequantizeLinear",
                  {graph().constant(Type::i8, filters.weights.shape, std::span(levels.weights)),
                   graph().floats(each, levels.scales), graph().constant(Type::i8, each, std::span(zeros))},
                  {{"axis", 0}});
  Value bias = graph().floats(each, levels.bias);
  if (levels_ == Levels::offset) {
    std::vector<float> scales(levels.outputs);
    std::vector<int32_t> whole(levels.outputs);
    for (int n = 0; n < levels.outputs; ++n) {
      scales[n] = levels.scales[n] * input.quantiser->scale;
      whole[n] = static_cast<int32_t>(std::lround(std::clamp(levels.bias[n] / scales[n], -1e9F, 1e9F)));
    }
    bias =
        graph().add("DequantizeLinear",
                    {graph().constant(Type::i32, each, std::span(whole)), graph().floats(each, scales)}, {{"axis", 0}});
  }
  Value result =
      graph().add("Conv", {floats(input), weights, bias}, window(side_of(filters), how.stride, side_of(filters) / 2));
  // A CPU's integer convolution ends in 8 bits, whereas TensorRT adds the residual to its sums.
  if (how.residual && levels_ == Levels::offset) result = floats(quantised({result, branch_label(filters)}));
  return quantised({finish(result, how), filters.name});
}

Map QuantisedLayers::max_pool(const Map& input, int side) {
  return input.quantiser ? max_pool_levels(input, side) : Layers::max_pool(input, side);
}

Map QuantisedLayers::max_pool_levels(const Map& input, int side) { return quantised(Layers::max_pool(input, side)); }

Value QuantisedLayers::dense(const Value& input, const Filters& filters, Activation activation) {
  // Tokens have outliers that no fixed range suits, and TensorRT takes no other kind.
  if (levels_ == Levels::symmetric || calibration_.leaves_in_float(filters.name)) {
    return dense_in_float(input, filters, activation);
  }
  return dense_in_levels(input, filters, activation);
}

Value QuantisedLayers::dense_in_levels(const Value& input, const Filters& filters, Activation activation) {
  const QuantisedFilters levels = quantise_for_any_runtime(filters, input_means(filters));
  const std::vector<int8_t> matrix = transposed<int8_t>(levels.weights, levels.outputs);
  const std::vector<Value> ranged = graph().add_several("DynamicQuantizeLinear", 3, {input});
  const Value sums = graph().add(
      "MatMulInteger",
      {ranged[0], graph().constant(Type::i8, {levels.depth, levels.outputs}, std::span(matrix)), ranged[2]});
  const Value scales = graph().add("Mul", {ranged[1], graph().floats({levels.outputs}, levels.scales)});
  const Value product = graph().add("Mul", {graph().cast(sums, Type::f32), scales});
  return activate(sum(product, graph().floats({levels.outputs}, levels.bias)), activation);
}

}  // namespace stillwatch::nets::int8
