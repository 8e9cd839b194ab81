#pragma once

#include <set>

#include "stillwatch/nets/graph/layers.h"

namespace stillwatch::nets::int8 {

/// Layers in FP32 that also put out, channel by channel, what calibration needs: "low/LABEL" and "high/LABEL" of each
/// map that INT8 would quantise, and "mean/LAYER" of each quantised layer's input.
class ProbedLayers final : public Layers {
 public:
  using Layers::Layers;

  Map convolve(const Map& input, const Filters& filters, const ConvOptions& how) override;
  Value dense(const Value& input, const Filters& filters, Activation activation) override;

 private:
  void probe(const std::string& name, const std::string& reduction, const Value& value, const Shape& axes);
  void probe_range(const Map& map);

  std::set<std::string> probed_;
};

}  // namespace stillwatch::nets::int8
