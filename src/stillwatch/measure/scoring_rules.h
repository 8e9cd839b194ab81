#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/object.h"
#include "stillwatch/measure/box_truth.h"

namespace stillwatch::measure {

/// The IoU at which a box finds an object.
inline constexpr float kStrictIou = 0.5F;

/// Which boxes a clip's labels can judge. Public clips label only some kinds, or only what moves, and leave out the far
/// distance, so a box on anything else is neither right nor false.
class ScoringRules {
 public:
  /// `results` must outlive it.
  ScoringRules(std::span<const Located> results, const BoxTruth& truth);

  /// False for a box that is named as a kind which the clip leaves unlabelled.
  bool judges(const Object& object) const;
  /// Whether a box of results[n] that matches no object is a false alarm.
  bool is_false(const Object& unmatched, size_t n) const;

 private:
  bool is_parked(const Box& box, size_t n) const;

  std::span<const Located> results_;
  /// Empty where the clip labels neither people nor vehicles, and so every name counts.
  std::set<std::string> labels_;
  float least_size_ = 0;
  /// How many results there are to a second.
  size_t second_ = 1;
};

}  // namespace stillwatch::measure
