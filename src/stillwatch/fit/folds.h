#pragma once

#include <span>
#include <vector>

namespace stillwatch::fit {

/// Gives each example a fold for cross-validation, from 0 to `count` - 1. A group, such as a clip or a track, stays in
/// one fold, and each class is spread over the folds. A fold takes groups that follow one another: examples tend to be
/// listed by time, and to be tested on the neighbours of those that it learned from flatters a model.
std::vector<int> assign_folds(std::span<const int> labels, std::span<const int> groups, int count);

}  // namespace stillwatch::fit
