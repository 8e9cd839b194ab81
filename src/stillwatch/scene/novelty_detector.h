#pragma once

#include <span>
#include <vector>

#include "stillwatch/fit/matrix.h"
#include "stillwatch/scene/example.h"

namespace stillwatch::scene {

enum class Sight {
  familiar,
  strange,  ///< Unlike any training example.
  covered,  ///< Far more like a covered lens, or with all detail smeared away.
};

/// Novelty detection by nearest neighbour: whether a picture is like the training examples. A head's confidence cannot
/// tell, as it is highest far from them. Distances are cosine distances of View::mean.
struct NoveltyDetector {
  /// A unit column for each of a varied few of the examples, and then for each picture of a covered lens.
  fit::Matrix references;
  int covers = 0;
  /// The median and the 99th percentile of an example's distance to the nearest reference of another fold.
  float usual_distance = 0;
  float long_distance = 0;
  /// The examples' 1st percentile of each number in View::detail.
  std::vector<float> least_detail;

  /// Its time and memory grow with the square of the number of examples.
  static NoveltyDetector learn(std::span<const Example> examples, const std::vector<std::vector<float>>& covers);

  /// How unlike each other the examples are: the median distance from a reference to the one furthest from it.
  float span() const;
  Sight judge(const Features& features) const;
};

}  // namespace stillwatch::scene
