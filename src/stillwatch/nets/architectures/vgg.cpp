// The convolutions of VGG16 (Simonyan and Zisserman, 2015), without its dense layers.

#include <format>

#include "stillwatch/nets/architectures/architectures.h"

namespace stillwatch::nets {

Offers vgg16(Layers& layers, const Weights& weights) {
  Map x = layers.pixels();
  Pyramid pyramid;
  int module = 0;  // The checkpoint numbers activations and pools as well.
  for (int stride = 1; stride <= 16; stride *= 2) {
    for (; weights.has(std::format("features.{}", module)); module += 2) {
      x = layers.convolve(x, weights.filters(std::format("features.{}", module)), {1, Activation::relu});
    }
    if (stride >= 4) pyramid[stride] = x;
    x = layers.max_pool(x, 2);
    ++module;
  }
  pyramid[32] = x;
  return offers_of(layers, pyramid);
}

}  // namespace stillwatch::nets
