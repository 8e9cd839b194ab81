// ResNet (He et al., 2016) of any depth, as torchvision and timm lay it out: the checkpoint says how many blocks there
// are, and whether they are bottlenecks.

#include <format>

#include "stillwatch/nets/architectures/architectures.h"

namespace stillwatch::nets {
namespace {

Map block(Layers& layers, const Weights& weights, const std::string& name, const Map& input, int stride) {
  const auto filters = [&](int i) {
    return weights.filters(std::format("{}.conv{}", name, i), std::format("{}.bn{}", name, i));
  };
  Map shortcut = input;
  if (weights.has(name + ".downsample.0")) {
    shortcut = layers.convolve(input, weights.filters(name + ".downsample.0", name + ".downsample.1"), {stride});
  }
  const bool bottleneck = weights.has(name + ".conv3");
  Map x = bottleneck ? layers.convolve(input, filters(1), {1, Activation::relu}) : input;
  x = layers.convolve(x, filters(bottleneck ? 2 : 1), {stride, Activation::relu});
  return layers.convolve(x, filters(bottleneck ? 3 : 2), {.activation = Activation::relu, .residual = shortcut});
}

}  // namespace

Pyramid resnet_pyramid(Layers& layers, const Weights& weights, const Map& pixels) {
  Map x = layers.max_pool(layers.convolve(pixels, weights.filters("conv1", "bn1"), {2, Activation::relu}), 3);
  Pyramid pyramid;
  for (int stage = 1; stage <= 4; ++stage) {
    for (int i = 0; weights.has(std::format("layer{}.{}.conv1", stage, i)); ++i) {
      x = block(layers, weights, std::format("layer{}.{}", stage, i), x, stage > 1 && i == 0 ? 2 : 1);
    }
    pyramid[2 << stage] = x;
  }
  return pyramid;
}

Offers resnet(Layers& layers, const Weights& weights) {
  return offers_of(layers, resnet_pyramid(layers, weights, layers.pixels()));
}

}  // namespace stillwatch::nets
