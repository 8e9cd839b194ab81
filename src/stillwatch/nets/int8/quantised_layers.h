#pragma once

#include "stillwatch/nets/calibration.h"
#include "stillwatch/nets/graph/layers.h"

namespace stillwatch::nets::int8 {

/// Layers in INT8, in ONNX's standard operators: each is wrapped in DequantizeLinear and QuantizeLinear, which runtimes
/// fuse into their own integer kernels. Depthwise convolutions, and the calibration's float parts, stay in float.
class QuantisedLayers : public Layers {
 public:
  /// Levels are unsigned with an offset, which CPUs are fastest with, or signed around zero, which TensorRT needs.
  enum class Levels { offset, symmetric };

  QuantisedLayers(Graph& graph, const Calibration& calibration, Levels levels)
      : Layers(graph), calibration_(calibration), levels_(levels) {}

  Map convolve(const Map& input, const Filters& filters, const ConvOptions& how) final;
  Map max_pool(const Map& input, int side) final;
  Value floats(const Map& map) override;
  Value dense(const Value& input, const Filters& filters, Activation activation) final;

 protected:
  /// The input and the residual are quantised.
  virtual Map convolve_levels(const Map& input, const Filters& filters, const ConvOptions& how);
  virtual Map max_pool_levels(const Map& input, int side);
  virtual Value dense_in_levels(const Value& input, const Filters& filters, Activation activation);
  /// A map that is already quantised stays as it is.
  virtual Map quantised(const Map& map);

  Quantiser quantiser_of(const std::string& label) const;
  std::span<const float> input_means(const Filters& filters) const;

 private:
  /// QuantizeLinear or DequantizeLinear.
  Value convert(const std::string& op, const Value& value, Quantiser quantiser);

  const Calibration& calibration_;
  Levels levels_;
};

/// The key in Calibration::ranges of a convolution's result before its residual is added.
inline std::string branch_label(const Filters& filters) { return filters.name + ":branch"; }

}  // namespace stillwatch::nets::int8
