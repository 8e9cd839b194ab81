#pragma once

#include <span>
#include <string>
#include <vector>

#include "stillwatch/nets/tensor.h"

namespace stillwatch::nets {

/// The parameters of a convolution or a dense layer.
struct Filters {
  std::string name;
  Tensor weights;  ///< Outputs, inputs, and for a convolution height and width.
  std::vector<float> bias;

  int outputs() const { return static_cast<int>(weights.shape[0]); }
  int inputs() const { return static_cast<int>(weights.shape[1]); }
  /// The number of weights for each output.
  int depth() const { return static_cast<int>(weights.values.size()) / outputs(); }
  /// The same layer followed by a multiplication of each output.
  Filters scaled(std::span<const float> factors) &&;
};

/// Reads layers from a checkpoint, by their PyTorch names.
class Weights {
 public:
  explicit Weights(TensorFile file, std::string prefix = "") : file_(std::move(file)), prefix_(std::move(prefix)) {}

  /// The layers whose names start with `prefix`, under the rest of their names.
  Weights under(const std::string& prefix) const { return Weights(file_, prefix_ + prefix); }

  bool has(const std::string& layer) const { return file_.has(prefix_ + layer + ".weight"); }
  Tensor tensor(const std::string& name) const { return {file_.shape(prefix_ + name), file_.values(prefix_ + name)}; }
  Filters filters(const std::string& layer) const;
  /// With the batch normalisation that follows it folded in.
  Filters filters(const std::string& layer, const std::string& norm) const;

 private:
  TensorFile file_;
  std::string prefix_;
};

}  // namespace stillwatch::nets
