#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/nets/build.h"
#include "stillwatch/nets/engine/session.h"

namespace stillwatch::nets {

/// A built-in network or a user's ONNX model, ready to take pictures on its device. Several threads may share one.
class Network {
 public:
  /// Downloads and builds what is not yet in the models folder.
  Network(const Recipe& recipe, const RuntimeOptions& options);
  /// A model runs at the precision that it was exported in, and asking for another is an Error, except that TensorRT
  /// and the DLA turn FP32 into FP16. `usual_size` is used if the model leaves its size free and the device does not.
  Network(const OnnxModel& model, Size usual_size, const RuntimeOptions& options);

  /// What it really runs on.
  Target target() const { return target_; }
  const Session& session() const { return *session_; }
  /// The one size that it takes, if the model or the device fixes it.
  std::optional<Size> fixed_size() const { return fixed_size_; }
  /// The number of pictures that it is best given in one call.
  int batch_size() const { return batch_size_; }

  /// All outputs for each picture, with a first dimension of 1. The pictures must be of one size.
  std::vector<std::vector<Tensor>> run(std::span<const Pixels> pictures, const Normalisation& normalisation) const;

 private:
  Target target_;
  std::unique_ptr<Session> session_;
  std::optional<Size> fixed_size_;
  int batch_size_ = 1;
  /// Whether the model takes no smaller batch.
  bool fixed_batch_ = false;
};

/// The longest side of a picture that a network of free size is made ready for.
constexpr int kLongestSide = 1344;

/// The precision that `options` come to for a built-in network. With a calibration, `automatic` means INT8.
Precision resolved_precision(const Recipe& recipe, const RuntimeOptions& options);

/// Writes a graph of standard ONNX operators, which takes any batch and size. Precision `automatic` gives FP32, and
/// INT8 is laid out for the device in `options`, which need not be there. Returns the precision.
Precision export_network(const Recipe& recipe, const RuntimeOptions& options, const std::filesystem::path& path);

}  // namespace stillwatch::nets
