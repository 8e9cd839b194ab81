#pragma once

#include <span>
#include <vector>

namespace stillwatch::fit {

/// Stratified group k-fold cross-validation: gives each example a fold from 0 to `count` - 1. A group, such as a clip
/// or a track, stays in one fold, and each class is spread over the folds. A fold takes consecutive groups: examples
/// tend to be listed by time, and testing on the neighbours of training examples would overstate accuracy.
std::vector<int> assign_folds(std::span<const int> labels, std::span<const int> groups, int count);

}  // namespace stillwatch::fit
