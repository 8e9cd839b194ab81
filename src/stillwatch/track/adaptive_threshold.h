#pragma once

#include <array>
#include <optional>
#include <vector>

#include "stillwatch/core/object.h"

namespace stillwatch::track {

float log_odds(float score);

/// Detectors waver between car, bus and truck, and between one animal and another, but a rider is not the bicycle.
inline bool is_person(const std::string& label) { return label == "person"; }

/// An adaptive confidence threshold, from the scores that real objects get on this camera. Where the detector finds
/// them easy, a middling score means a fragment or a look-alike; in murky footage it is all that a real object gets.
class AdaptiveThreshold {
 public:
  /// It starts at the detector's usual `threshold`, and stays there if `fixed`.
  AdaptiveThreshold(float threshold, bool fixed) : usual_(log_odds(threshold)), fixed_(fixed) {}

  /// The score under which a detection is of no use.
  float least_useful_score() const;
  /// Call with each call's detections, best first, before strength_of(). Until an object has travelled, their better
  /// half stands in for real objects.
  void start_from(const std::vector<Object>& answer);
  /// Takes a detection of a track that its motion has confirmed as real.
  void learn(const Object& object);
  /// The score normalised to between 0 and 1, with the threshold at 0.5, whatever the detector.
  float strength_of(const Object& object) const;

 private:
  float usual_;
  bool fixed_;
  /// Typical log-odds of other things and of people.
  std::array<std::optional<float>, 2> typical_;
  /// How many of each the last call detected with confidence.
  std::array<size_t, 2> crowd_{};
};

}  // namespace stillwatch::track
