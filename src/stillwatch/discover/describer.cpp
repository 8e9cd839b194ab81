#include "stillwatch/discover/describer.h"

#include <cmath>
#include <opencv2/core.hpp>

namespace stillwatch::discover {
namespace {

/// The middle of the cut-out that the network sees: the box and a little more.
constexpr int kSide = 96;
/// Later layers cost as much again, and told people from vehicles no better.
constexpr int kStride = 16;
constexpr float kAspectWeight = 0.25F;

}  // namespace

const nets::Backbone& Describer::load() const {
  const std::lock_guard lock(mutex_);
  if (!backbone_) {
    // Stored embeddings must agree with new ones on any machine, and the picture is too small to split between threads.
    nets::RuntimeOptions runtime = runtime_;
    runtime.precision = nets::Precision::fp32;
    runtime.device = nets::Device::cpu;
    runtime.threads = 1;
    backbone_.emplace(nets::BackboneOptions{.name = "mobilenetv3", .strides = {kStride}, .runtime = runtime});
  }
  return *backbone_;
}

std::vector<float> Describer::look_of(const Cutout& cutout) const {
  const auto& [box, pixels, ground] = cutout;
  constexpr int margin = (kCutoutSide - kSide) / 2;
  const nets::Features features = load().run(nets::Pixels{pixels.ptr(margin, margin), {kSide, kSide}, pixels.step});
  const nets::FeatureMap& map = features.maps.front();
  const Box place = box_in_cutout(box).moved(-margin, -margin).scaled(1.0F / kStride, 1.0F / kStride);
  std::vector<float> look(map.channels);
  for (int cell = 0; cell < map.rows * map.columns; ++cell) {
    const auto [row, column] = std::div(cell, map.columns);
    const float weight = share_inside(Box{0, 0, 1, 1}.moved(column, row), place);
    for (int channel = 0; channel < map.channels; ++channel) look[channel] += weight * map.channel(channel)[cell];
  }
  cv::normalize(look, look);
  look.push_back(kAspectWeight * std::log((box.width + 1) / (box.height + 1)));
  return look;
}

}  // namespace stillwatch::discover
