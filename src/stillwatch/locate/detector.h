#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/object.h"
#include "stillwatch/nets/runtime.h"

namespace stillwatch::locate {

/// A network that finds and names objects. One may be shared between threads.
class Detector {
 public:
  virtual ~Detector() = default;

  /// The one input size that the network takes, or nothing if it takes any whose sides are multiples of 32.
  virtual std::optional<Size> fixed_size() const = 0;
  /// What scores above `min_score` in an 8-bit RGB image, in that image's pixels. The image is fitted to a fixed size
  /// as the network's family expects; otherwise it runs at its own size, rounded to multiples of 32.
  virtual std::vector<Object> detect(const cv::Mat& rgb, float min_score) const = 0;
  /// The score above which this family's boxes are usually believed.
  virtual float usual_threshold() const = 0;
  virtual const std::vector<std::string>& labels() const = 0;
  /// What it really runs at.
  virtual nets::Precision precision() const = 0;
};

struct DetectorOptions {
  /// A built-in name, an ONNX file, a file made by `stillwatch calibrate`, or "none".
  std::string name = "detr-resnet-50";
  nets::RuntimeOptions runtime;
};

/// Null for "none".
std::shared_ptr<const Detector> load_detector(const DetectorOptions& options);

}  // namespace stillwatch::locate
