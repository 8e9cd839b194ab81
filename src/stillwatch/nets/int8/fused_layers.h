#pragma once

#include "stillwatch/nets/int8/quantised_layers.h"

namespace stillwatch::nets::int8 {

/// Layers in INT8, in Stillwatch's own operators (int8/operators.h). Quantised maps have their channels last.
class FusedLayers final : public QuantisedLayers {
 public:
  FusedLayers(Graph& graph, const Calibration& calibration) : QuantisedLayers(graph, calibration, Levels::offset) {}

  Value floats(const Map& map) override;

 private:
  Map convolve_levels(const Map& input, const Filters& filters, const ConvOptions& how) override;
  Map max_pool_levels(const Map& input, int side) override;
  Value dense_in_levels(const Value& input, const Filters& filters, Activation activation) override;
  Map quantised(const Map& map) override;
};

}  // namespace stillwatch::nets::int8
