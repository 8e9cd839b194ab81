#pragma once

#include <memory>
#include <span>
#include <vector>

#include "stillwatch/scene/features.h"

namespace stillwatch::scene {

inline constexpr int kFolds = 5;

/// One labelled frame.
struct Example {
  std::shared_ptr<const Features> features;
  int state = 0;
  int input = 0;  ///< The frames of one clip share it, and follow one another.
  int64_t frame = 0;
  int fold = 0;
  float weight = 1;
  bool held_out_right = false;  ///< Whether heads that had not seen its fold got it right.
};

std::vector<int> states_of(std::span<const Example> examples);

/// Sets the cross-validation folds of the examples from `first` on, keeping each clip whole and near-duplicates
/// together, also with the examples before `first`. Returns the states that had to be split all the same, since nothing
/// else was left of them to test on.
std::vector<int> assign_folds(std::span<Example> examples, size_t first = 0);

}  // namespace stillwatch::scene
