#pragma once

#include <string_view>
#include <vector>

#include "stillwatch/detect/tables.h"

namespace stillwatch::detect {

/// How a picture is brought to a network's size.
enum class Fit { stretch, pad_around, pad_right_and_below };

/// A box in the pixels of a network's input.
struct Candidate {
  Box box;
  int class_id = 0;
  float score = 0;
};

/// The pre- and post-processing that a line of detectors shares.
struct Family {
  std::string_view name;
  Fit fit;
  nets::Normalisation normalisation;
  float usual_threshold;
  /// Whether its boxes need non-maximum suppression.
  bool needs_suppression;
  /// The number of classes in outputs of these shapes: 0 if they do not say, and -1 if they are not of this family.
  int (*count_classes)(const Outputs& outputs, Size input);
  /// For outputs that count_classes accepts.
  std::vector<Candidate> (*decode)(const Outputs& outputs, Size input, float min_score);
};

/// Also takes the names of versions that share a family's conventions. An unknown name is a UsageError.
const Family& family_named(std::string_view name);

}  // namespace stillwatch::detect
