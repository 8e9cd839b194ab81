#pragma once

#include <span>
#include <vector>

#include "stillwatch/fit/matrix.h"
#include "stillwatch/scene/example.h"

namespace stillwatch::scene {

enum class Sight {
  familiar,
  strange,  ///< Unlike anything that was taught.
  covered,  ///< Far more like a covered lens, or with all detail smeared away.
};

/// Tells whether a picture is of the kind that a model was taught, which a head's confidence does not: it is surest far
/// from its examples. Distances are cosine distances between mean views.
struct NoveltyDetector {
  /// A column of length 1 for each of a varied few of the examples, and then for each cover.
  fit::Matrix references;
  int covers = 0;
  /// How far held-out examples lay from the nearest of the others: half of them, and all but one in a hundred.
  float usual_distance = 0;
  float long_distance = 0;
  /// For each number of View::detail, what all but one example in a hundred reach.
  std::vector<float> least_detail;

  /// Its time and memory grow with the square of the number of examples.
  static NoveltyDetector learn(std::span<const Example> examples, const std::vector<std::vector<float>>& covers);

  Sight judge(const Features& features) const;
};

}  // namespace stillwatch::scene
