#include "stillwatch/nets/build.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/architectures/architectures.h"

namespace stillwatch::nets {

Graph build_graph(const Recipe& recipe, Form form, const TensorFile& weights) {
  const std::string name(recipe.network->name);
  Graph graph(name);
  graph.set_metadata(network_key, name);
  Layers layers(graph, form == Form::fp16 ? Type::f16 : Type::f32);
  const Offers offers = recipe.network->architecture(layers, Weights(weights));
  if (recipe.outputs.empty()) {
    for (const Offer& offer : offers) layers.output(offer.name, offer.value, offer.sides);
  }
  for (const std::string& wanted : recipe.outputs) {
    const auto offer = std::ranges::find(offers, wanted, &Offer::name);
    if (offer == offers.end()) throw Error("{} has no output {}", name, wanted);
    layers.output(offer->name, offer->value, offer->sides);
  }
  return graph;
}

}  // namespace stillwatch::nets
