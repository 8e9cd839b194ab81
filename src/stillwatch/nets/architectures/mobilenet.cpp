// MobileNetV3-Large (Howard et al., 2019) as timm lays it out, up to the map that it pools.

#include <array>
#include <format>

#include "stillwatch/nets/architectures/architectures.h"

namespace stillwatch::nets {
namespace {

struct Stage {
  int stride;
  bool swish;
};
constexpr std::array<Stage, 5> kStages{{{2, false}, {2, false}, {2, true}, {1, true}, {2, true}}};

class MobileNet {
 public:
  MobileNet(Layers& layers, const Weights& weights) : layers_(layers), weights_(weights) {}

  Pyramid pyramid() {
    Map x = activated(layers_.pixels(), weights_.filters("conv_stem", "bn1"), {2}, true);
    const Map spread = activated(x, filters("blocks.0.0", "conv_dw", 1), {.depthwise = true}, false);
    x = layers_.convolve(spread, filters("blocks.0.0", "conv_pw", 2), {.residual = x});
    Pyramid maps;
    int stride = 2;
    for (size_t s = 0; s < kStages.size(); ++s) {
      for (int i = 0; weights_.has(std::format("blocks.{}.{}.conv_pw", s + 1, i)); ++i) {
        x = block(std::format("blocks.{}.{}", s + 1, i), x, kStages[s], i == 0);
      }
      stride *= kStages[s].stride;
      maps[stride] = x;
    }
    maps[stride] = activated(x, filters("blocks.6.0", "conv", 1), {}, true);
    return maps;
  }

 private:
  Filters filters(const std::string& block, const std::string& layer, int norm) const {
    return weights_.filters(std::format("{}.{}", block, layer), std::format("{}.bn{}", block, norm));
  }

  Map activated(const Map& input, const Filters& layer, ConvOptions how, bool swish) {
    how.activation = swish ? Activation::none : Activation::relu;
    Map x = layers_.convolve(input, layer, how);
    if (!swish) return x;
    return {layers_.graph().add("HardSwish", {layers_.floats(x)}), layer.name + ":swish"};
  }

  /// Squeeze and excitation.
  Map gated(const std::string& name, const Map& input) {
    Graph& graph = layers_.graph();
    const Value map = layers_.floats(input);
    Value gate = graph.add("GlobalAveragePool", {map});
    gate = graph.add("Relu", {layers_.convolve_in_float(gate, weights_.filters(name + ".conv_reduce"), 1, 0)});
    gate = layers_.convolve_in_float(gate, weights_.filters(name + ".conv_expand"), 1, 0);
    return {graph.add("Mul", {map, graph.add("HardSigmoid", {gate}, {{"alpha", 1.0F / 6}})}), name};
  }

  Map block(const std::string& name, const Map& input, Stage stage, bool first) {
    Map x = activated(input, filters(name, "conv_pw", 1), {}, stage.swish);
    x = activated(x, filters(name, "conv_dw", 2), {.stride = first ? stage.stride : 1, .depthwise = true}, stage.swish);
    if (weights_.has(name + ".se.conv_reduce")) x = gated(name + ".se", x);
    return layers_.convolve(x, filters(name, "conv_pwl", 3), first ? ConvOptions{} : ConvOptions{.residual = input});
  }

  Layers& layers_;
  const Weights& weights_;
};

}  // namespace

Offers mobilenet_v3(Layers& layers, const Weights& weights) {
  return offers_of(layers, MobileNet(layers, weights).pyramid());
}

}  // namespace stillwatch::nets
