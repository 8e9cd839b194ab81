#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "stillwatch/core/tensor_file.h"
#include "stillwatch/nets/catalogue.h"

namespace stillwatch::nets {

struct Range {
  float low = 0;
  float high = 0;
};

/// Post-training quantisation: the activation statistics that a network's INT8 graph is built from.
struct Calibration {
  const BuiltIn* network = nullptr;
  /// Of each feature map, by its label.
  std::map<std::string, Range> ranges;
  /// The mean of each input channel of a layer, for bias correction: where it is known, the layer's bias cancels the
  /// mean error that rounding its weights causes.
  std::map<std::string, std::vector<float>> input_means;
  /// Layers whose names start with one of these stay in float.
  std::vector<std::string> float_parts;

  bool leaves_in_float(const std::string& layer) const;
  /// Changes whenever any of the above does.
  std::string checksum() const;
};

/// The ranges that come with Stillwatch.
Calibration built_in_calibration(const BuiltIn& network);
/// The ranges as lines of int8/built_in_ranges.inc.
std::string built_in_ranges_source(const Calibration& calibration);

constexpr FileFormat kCalibrationFormat{"calibration", 1};

Calibration read_calibration(const std::filesystem::path& path);
void write_calibration(const Calibration& calibration, const std::filesystem::path& path);

}  // namespace stillwatch::nets
