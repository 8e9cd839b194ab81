#pragma once

#include <array>
#include <optional>
#include <vector>

#include "stillwatch/core/object.h"

namespace stillwatch::track {

float log_odds(float score);

/// Detectors waver between car, bus and truck, and between one animal and another, but a rider is not the bicycle.
inline bool is_person(const std::string& label) { return label == "person"; }

/// Learns what score real objects get on this camera. Where the detector finds them easy, a middling score means a
/// fragment or a look-alike; in murky footage it is all that a real object gets.
class AdaptiveThreshold {
 public:
  /// Unless `fixed`, the bar moves from the detector's usual `threshold`.
  AdaptiveThreshold(float threshold, bool fixed) : usual_(log_odds(threshold)), fixed_(fixed) {}

  /// The score under which a sighting is of no use.
  float least_useful_score() const;
  /// Takes each answer, best first, before its sightings are judged. Until something has travelled, its surer half
  /// stands in for real objects.
  void start_from(const std::vector<Object>& answer);
  /// Takes a sighting of something that has shown by travelling that it is real.
  void learn(const Object& object);
  /// From 0 to 1, with the bar at 0.5, whatever the detector.
  float strength_of(const Object& object) const;

 private:
  float usual_;
  bool fixed_;
  /// Typical log-odds of other things and of people.
  std::array<std::optional<float>, 2> typical_;
  /// How many of each the last answer was sure of.
  std::array<size_t, 2> crowd_{};
};

}  // namespace stillwatch::track
