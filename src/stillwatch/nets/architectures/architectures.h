#pragma once

#include <map>
#include <string>
#include <vector>

#include "stillwatch/nets/graph/layers.h"

namespace stillwatch::nets {

/// An output that a network offers. Whatever the chosen ones do not need is left out of its graph.
struct Offer {
  std::string name;
  Value value;
  std::vector<Side> sides;
};
using Offers = std::vector<Offer>;

// Backbones offer "strideN" maps, coarsest last, and may offer a vector for the whole picture, "pooled".
Offers mobilenet_v3(Layers& layers, const Weights& weights);
Offers resnet(Layers& layers, const Weights& weights);
Offers vgg16(Layers& layers, const Weights& weights);
Offers dinov2(Layers& layers, const Weights& weights);
/// Offers "logits" and "pred_boxes", as its exports from `transformers` do.
Offers detr(Layers& layers, const Weights& weights);

// Parts that architectures share.

/// The last map at each stride.
using Pyramid = std::map<int, Map>;
Offers offers_of(Layers& layers, const Pyramid& pyramid);
Pyramid resnet_pyramid(Layers& layers, const Weights& weights, const Map& pixels);
/// A query projection with attention's division by the root of a head's width folded in.
Filters query_filters(Filters projection, int heads);

}  // namespace stillwatch::nets
