#include "stillwatch/nets/build.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/architectures/architectures.h"
#include "stillwatch/nets/int8/fused_layers.h"
#include "stillwatch/nets/int8/probed_layers.h"
#include "stillwatch/nets/store/weight_store.h"

namespace stillwatch::nets {
namespace {

std::unique_ptr<Layers> layers_for(Form form, Graph& graph, const Calibration& calibration) {
  using Levels = int8::QuantisedLayers::Levels;
  switch (form) {
    case Form::fp16:
      return std::make_unique<Layers>(graph, Type::f16);
    case Form::int8_standard:
      return std::make_unique<int8::QuantisedLayers>(graph, calibration, Levels::offset);
    case Form::int8_symmetric:
      return std::make_unique<int8::QuantisedLayers>(graph, calibration, Levels::symmetric);
    case Form::int8_fused:
      return std::make_unique<int8::FusedLayers>(graph, calibration);
    case Form::probed:
      return std::make_unique<int8::ProbedLayers>(graph);
    default:
      return std::make_unique<Layers>(graph);
  }
}

}  // namespace

Recipe recipe_named(const std::string& name) {
  if (find_built_in(name) != nullptr || !std::filesystem::exists(name)) return {&built_in_named(name)};
  Calibration calibration = read_calibration(name);
  return {calibration.network, {}, std::move(calibration)};
}

std::string build_onnx(const Recipe& recipe, Form form, const RuntimeOptions& options) {
  const std::string name(recipe.network->name);
  const Weights weights(TensorFile(fetch_weights(*recipe.network, options)));
  options.progress("building " + name, 0, 0);
  Graph graph(name);
  graph.set_metadata(kNetworkKey, name);
  const Calibration calibration = recipe.calibration_or_built_in();
  const std::unique_ptr<Layers> layers = layers_for(form, graph, calibration);
  const Offers offers = recipe.network->architecture(*layers, weights);
  if (recipe.outputs.empty() && form != Form::probed) {
    for (const Offer& offer : offers) layers->output(offer.name, offer.value, offer.sides);
  }
  for (const std::string& wanted : recipe.outputs) {
    const auto offer = std::ranges::find(offers, wanted, &Offer::name);
    if (offer == offers.end()) throw Error("{} has no output {}", name, wanted);
    layers->output(offer->name, offer->value, offer->sides);
  }
  return graph.to_onnx();
}

}  // namespace stillwatch::nets
