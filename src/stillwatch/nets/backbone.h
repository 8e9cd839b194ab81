#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/nets/devices.h"
#include "stillwatch/nets/tensor.h"

namespace stillwatch::nets {

class Network;

struct FeatureMap {
  int channels = 0;
  int rows = 0;
  int columns = 0;
  /// Channel by channel, and row by row within a channel.
  std::vector<float> values;

  std::span<const float> channel(int index) const {
    const size_t cells = static_cast<size_t>(rows) * columns;
    return std::span(values).subspan(index * cells, cells);
  }
};

struct Features {
  /// One for each stride that was asked for, in that order, or else the network's last map alone.
  std::vector<FeatureMap> maps;
  /// The whole picture as one vector: the class token of a transformer, or else the mean of maps.back().
  std::vector<float> pooled;
};

struct BackboneOptions {
  /// mobilenetv3, resnet18, resnet50, vgg16, dinov2, or the path of an ONNX file. A file is given RGB planes with
  /// ImageNet's normalisation, and its first output is read as a map, as tokens or as one vector.
  std::string name = "mobilenetv3";
  /// The bytes of an ONNX file, in place of its path; `name` is then only for messages.
  std::string onnx;
  /// The maps wanted, by their pixels per cell: 4, 8, 16 or 32. Nothing past the coarsest is computed. DINOv2 and ONNX
  /// files have only their last map.
  std::vector<int> strides;
  RuntimeOptions runtime;
};

/// A frozen network that extracts features from pictures. Several threads may share one.
class Backbone {
 public:
  explicit Backbone(const BackboneOptions& options);

  /// The usual spelling of a built-in network's name, or else the name as it was given.
  const std::string& name() const { return name_; }
  bool is_built_in() const { return built_in_; }
  /// What it really runs at, and on.
  Precision precision() const;
  Device device() const;
  /// The number of pictures that it is best given in one call.
  int batch_size() const;

  /// The size nearest to `wanted` that it takes: whole cells of its coarsest map, or the size that a file fixes.
  Size suitable_size(Size wanted) const;

  /// The features of a picture of a suitable size.
  Features run(const Pixels& picture) const;
  /// The same for several pictures of one size.
  std::vector<Features> run(std::span<const Pixels> pictures) const;

 private:
  std::string name_;
  bool built_in_ = false;
  int cell_ = 1;
  size_t maps_ = 1;
  std::shared_ptr<const Network> network_;
};

}  // namespace stillwatch::nets
