#pragma once

#include <optional>
#include <string>

#include "stillwatch/nets/graph/graph.h"
#include "stillwatch/nets/graph/weights.h"

namespace stillwatch::nets {

/// An 8-bit level q stands for (q - zero) * scale.
struct Quantiser {
  float scale = 1;
  int zero = 0;
};

/// A feature map on its way through a network.
struct Map {
  Value value;
  /// Its key in Calibration::ranges.
  std::string label;
  /// Set while it is held in 8 bits. Otherwise it is in float: batch, channels, height, width.
  std::optional<Quantiser> quantiser;
};

enum class Activation { none, relu };

/// How a convolution is applied. It is always padded by half its side.
struct ConvOptions {
  int stride = 1;
  Activation activation = Activation::none;
  bool depthwise = false;
  /// Added before the activation.
  std::optional<Map> residual;
};

/// The layers that architectures are built from. This class emits FP32 or FP16; its subclasses emit the same layers in
/// INT8, or with probes for calibration. Inputs and outputs are FP32 in every case.
class Layers {
 public:
  explicit Layers(Graph& graph, Type real = Type::f32) : graph_(graph), real_(real) {}
  virtual ~Layers() = default;

  Graph& graph() { return graph_; }
  /// The type of whatever is not quantised.
  Type real() const { return real_; }

  /// The input: normalised pictures of any number and size.
  Map pixels();
  void output(const std::string& name, const Value& value, const std::vector<Side>& sides);
  Value constant(const Tensor& tensor) { return graph_.floats(tensor.shape, tensor.values, real_); }
  Value from_fp32(const Value& value) { return real_ == Type::f32 ? value : graph_.cast(value, real_); }

  virtual Map convolve(const Map& input, const Filters& filters, const ConvOptions& how);
  /// A convolution that stays in float at any precision.
  Value convolve_in_float(const Value& input, const Filters& filters, int stride, int padding, int groups = 1);
  /// With stride 2.
  virtual Map max_pool(const Map& input, int side);
  /// The map in float.
  virtual Value floats(const Map& map) { return map.value; }

  // On tokens: batch, count, channels.
  virtual Value dense(const Value& input, const Filters& filters, Activation activation);
  Value dense(const Value& input, const Filters& filters) { return dense(input, filters, Activation::none); }
  /// A dense layer that stays in float at any precision.
  Value dense_in_float(const Value& input, const Filters& filters, Activation activation = Activation::none);
  /// softmax(queries keys') values, for each head. The queries are already divided by the root of a head's width.
  virtual Value attend(const Value& queries, const Value& keys, const Value& values, int heads, int channels);
  Value layer_norm(const Value& input, const Filters& norm, float epsilon);
  Value tokens_of(const Value& map);
  Value sum(const Value& a, const Value& b) { return graph_.add("Add", {a, b}); }

 protected:
  Value activate(const Value& input, Activation activation);
  /// Adds the residual and applies the activation.
  Value finish(const Value& convolved, const ConvOptions& how);
  static Attributes window(int side, int stride, int padding);
  static int side_of(const Filters& filters) { return static_cast<int>(filters.weights.shape[2]); }

 private:
  Graph& graph_;
  Type real_;
};

/// Row-major `rows` x `columns` values, turned to `columns` x `rows`.
template <class T>
std::vector<T> transposed(std::span<const T> values, size_t rows) {
  const size_t columns = values.size() / rows;
  std::vector<T> result(values.size());
  constexpr size_t kBand = 16;  // Both sides of the copy then stay in the cache.
  for (size_t top = 0; top < rows; top += kBand) {
    for (size_t x = 0; x < columns; ++x) {
      for (size_t y = top; y < std::min(top + kBand, rows); ++y) result[x * rows + y] = values[y * columns + x];
    }
  }
  return result;
}

}  // namespace stillwatch::nets
