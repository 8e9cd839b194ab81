#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/tensor_file.h"
#include "stillwatch/fit/matrix.h"

namespace stillwatch::fit {

/// How a head scales its inputs, once it has centred them.
enum class Scaling {
  each,      ///< Every feature to a deviation of 1: for features of different kinds.
  together,  ///< One scale, to rows of length 1: for one network's features, whose weak ones are mostly noise.
};

struct HeadOptions {
  std::vector<int> hidden;  ///< The widths of the hidden layers, which end in a ReLU. With none, the head is linear.
  Scaling scaling = Scaling::each;
  uint64_t seed = 1;
};

/// A multilayer perceptron, or a linear probe, on top of features. Its outputs are raw: their meaning depends on the
/// loss that it is trained with.
struct Head {
  struct Layer {
    Matrix weights;  ///< Inputs × outputs.
    Matrix bias;     ///< One row.

    void apply(const Matrix& inputs, Matrix& outputs, bool rectify) const;
    bool operator==(const Layer&) const = default;
  };

  std::vector<float> centre;
  std::vector<float> scale;
  std::vector<Layer> layers;

  /// An untrained head whose scaling suits these examples.
  static Head create(const Matrix& examples, int outputs, const HeadOptions& options = {});
  /// Reads what save() wrote under the same name.
  static Head load(const TensorFile& file, const std::string& name);
  void save(TensorFileWriter& file, const std::string& name) const;

  int inputs() const { return static_cast<int>(centre.size()); }
  int outputs() const { return layers.back().bias.columns(); }

  /// A row of outputs for each row of features. Many rows at once are several times cheaper than one at a time.
  Matrix predict(const Matrix& features) const;
  std::vector<float> predict(std::span<const float> features) const;

  /// The same head with only some of its outputs.
  Head slice(int first_output, int count) const;
  /// Centres and scales one example, as the first layer expects it.
  void normalise(std::span<const float> features, std::span<float> result) const;

  bool operator==(const Head&) const = default;
};

}  // namespace stillwatch::fit
