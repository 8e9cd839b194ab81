#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/object.h"
#include "stillwatch/nets/runtime.h"

namespace stillwatch::detect {

/// A network that finds and names objects. One may be shared between threads.
class Detector {
 public:
  virtual ~Detector() = default;

  /// The one input size that the network takes, or nothing if it takes any whose sides are multiples of 32.
  virtual std::optional<Size> fixed_size() const = 0;
  /// What scores above `min_score` in an 8-bit RGB image, in that image's pixels. The image is fitted to a fixed size
  /// as the network's family expects; otherwise it runs at its own size, rounded to multiples of 32, and shrunk if a
  /// side passes 1344.
  virtual std::vector<Object> detect(const cv::Mat& rgb, float min_score) const = 0;
  /// The same for several images. Those of one size that follow each other share a call, up to batch_size().
  virtual std::vector<std::vector<Object>> detect_each(std::span<const cv::Mat> images, float min_score) const;
  /// More than 1 where the device gains from being given several images at once.
  virtual int batch_size() const { return 1; }
  /// The usual confidence threshold of this detector's family.
  virtual float usual_threshold() const = 0;
  virtual const std::vector<std::string>& labels() const = 0;
  /// The precision in use, which may differ from the one requested.
  virtual nets::Precision precision() const = 0;
};

struct DetectorOptions {
  /// A built-in name, an ONNX file, a file made by `stillwatch calibrate`, or "none".
  std::string name = "detr-resnet-50";
  nets::RuntimeOptions runtime;
  /// How to read an ONNX file: one of detector_families(). Empty tells by its outputs, and refuses if they are
  /// ambiguous.
  std::string family;
  /// An ONNX file's class names, one a line. Empty takes them from its metadata, or else from COCO if their number
  /// fits.
  std::filesystem::path labels;

  /// With those of `runtime`.
  config::Fields fields();
};

std::vector<std::string> detector_families();

/// Null for "none".
std::shared_ptr<const Detector> load_detector(const DetectorOptions& options);

}  // namespace stillwatch::detect
