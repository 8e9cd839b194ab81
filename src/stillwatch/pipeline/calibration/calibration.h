#pragma once

#include <optional>
#include <string>

#include "stillwatch/nets/calibration.h"
#include "stillwatch/pipeline/calibration/frames.h"

namespace stillwatch::pipeline {

struct CalibrateOptions {
  FrameSampling sampling;
  /// A built-in detector, or a calibration or an export of one.
  std::string detector = "detr-resnet-50";
  nets::RuntimeOptions runtime;
};

/// How well a detector's boxes match those that it finds in FP32: one to one, with the same name, at IoU >= 0.5.
struct Agreement {
  int boxes = 0;
  int reference_boxes = 0;
  int matches = 0;
  double summed_iou = 0;

  /// In percent. Nothing if neither found anything.
  std::optional<double> f1() const;
  std::optional<double> mean_iou() const;
  bool better_than(const Agreement& other) const;
};

struct CalibrationReport {
  nets::Calibration calibration;
  int calibration_frames = 0;
  int held_out_frames = 0;
  // In INT8, on the held-out frames.
  Agreement calibrated;
  Agreement built_in;
};

/// Post-training quantization. Measures a detector's activation ranges and corrects its biases on three frames in four,
/// leaves a part of it in float if that restores much accuracy, and scores the result on the other frames.
CalibrationReport calibrate(const CalibrateOptions& options);

/// The text of nets/int8/built_in_ranges.inc.
std::string make_built_in_ranges(const FrameSampling& sampling, const nets::RuntimeOptions& runtime);

}  // namespace stillwatch::pipeline
