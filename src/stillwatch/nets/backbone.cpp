#include "stillwatch/nets/backbone.h"

#include <cmath>
#include <format>
#include <numeric>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/graph/layers.h"
#include "stillwatch/nets/network.h"

namespace stillwatch::nets {
namespace {

constexpr Size kUsualSize{224, 224};
constexpr int kTransformerStride = 14;

std::vector<std::string> output_names(const BuiltIn& network, std::vector<int> strides) {
  if (strides.empty()) strides = {network.stride};
  std::vector<std::string> names;
  names.reserve(strides.size() + 1);
  for (const int stride : strides) names.push_back(std::format("stride{}", stride));
  if (network.stride == kTransformerStride) names.emplace_back("pooled");
  return names;
}

FeatureMap map_of(Tensor tensor) {
  tensor.shape.resize(4, 1);
  const auto side = [&](int axis) { return static_cast<int>(tensor.shape[axis]); };
  return {side(1), side(2), side(3), std::move(tensor.values)};
}

/// A transformer's tokens: perhaps a class token and a few registers, then one for each square patch of the picture.
Features features_of_tokens(const Tensor& tokens, Size picture) {
  constexpr int kMostExtraTokens = 8;
  const auto count = static_cast<int>(tokens.shape[1]);
  const auto channels = static_cast<int>(tokens.shape[2]);
  Size grid{count, 1};
  for (const int patch : {32, 16, 14, 8}) {
    const Size cells{picture.width / patch, picture.height / patch};
    if (cells.area() > 0 && count >= cells.area() && count <= cells.area() + kMostExtraTokens) grid = cells;
  }
  const auto patches = std::span(tokens.values).last(static_cast<size_t>(grid.area()) * channels);
  Features features{{{channels, grid.height, grid.width, transposed(patches, grid.area())}}};
  if (count > grid.area()) features.pooled.assign(tokens.values.begin(), tokens.values.begin() + channels);
  return features;
}

std::vector<float> mean_of(const FeatureMap& map) {
  std::vector<float> means(map.channels);
  for (int c = 0; c < map.channels; ++c) {
    const auto cells = map.channel(c);
    means[c] = std::reduce(cells.begin(), cells.end()) / static_cast<float>(cells.size());
  }
  return means;
}

}  // namespace

Backbone::Backbone(const BackboneOptions& options) : name_(options.name) {
  const BuiltIn* network = options.onnx.empty() ? find_built_in(options.name) : nullptr;
  if (network != nullptr && network->role == Role::backbone) {
    name_ = network->name;
    built_in_ = true;
    cell_ = options.strides.empty() ? network->stride : std::ranges::max(options.strides);
    maps_ = std::max<size_t>(options.strides.size(), 1);
    network_ = std::make_shared<Network>(Recipe{network, output_names(*network, options.strides)}, options.runtime);
    return;
  }
  if (options.onnx.empty() && !std::filesystem::exists(options.name)) {
    throw Error("no backbone {}: it is neither a file nor one of {}", options.name, built_in_names(Role::backbone));
  }
  if (!options.strides.empty()) throw Error("{} gives only its last map", options.name);
  network_ = std::make_shared<Network>(OnnxModel{options.name, options.onnx}, kUsualSize, options.runtime);
  cell_ = 32;
}

Precision Backbone::precision() const { return network_->target().precision; }
Device Backbone::device() const { return network_->target().device; }
int Backbone::batch_size() const { return network_->batch_size(); }

Size Backbone::suitable_size(Size wanted) const {
  const auto whole_cells = [&](int side) {
    const int cells = (std::clamp(side, 32, kLongestSide) + cell_ / 2) / cell_;
    return std::max(cells, (32 + cell_ - 1) / cell_) * cell_;
  };
  return network_->fixed_size().value_or(Size{whole_cells(wanted.width), whole_cells(wanted.height)});
}

Features Backbone::run(const Pixels& picture) const { return std::move(run(std::span(&picture, 1)).front()); }

std::vector<Features> Backbone::run(std::span<const Pixels> pictures) const {
  std::vector<Features> all;
  for (std::vector<Tensor>& outputs : network_->run(pictures, kImageNet)) {
    const Shape shape = outputs.at(0).shape;
    if (shape.size() < 2 || shape.size() > 4 || shape[0] != 1 || outputs[0].values.empty()) {
      throw Error("cannot use {} as a backbone: its output of shape {} is no map, tokens or vector", name_, shape);
    }
    Features& features = all.emplace_back();
    if (shape.size() == 3) {
      features = features_of_tokens(outputs[0], pictures.front().size);
    } else {
      for (size_t i = 0; i < maps_; ++i) features.maps.push_back(map_of(std::move(outputs[i])));
      if (built_in_ && outputs.size() > maps_) features.pooled = std::move(outputs.back().values);
    }
    if (features.pooled.empty()) features.pooled = mean_of(features.maps.back());
  }
  return all;
}

}  // namespace stillwatch::nets
