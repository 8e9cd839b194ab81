#pragma once

#include <array>
#include <optional>

#include "stillwatch/track/clutter_map.h"
#include "stillwatch/track/track.h"

// Weighs the evidence that a track is an object: the detector's by a fitted model, and that of motion by its travel.
namespace stillwatch::track {

/// Keeps Track::confidence up to date on one camera.
class ConfidenceEstimator {
 public:
  explicit ConfidenceEstimator(const Parameters& parameters) : parameters_(parameters) {}

  void update(Tracks& tracks, double time, Size frame);

 private:
  void learn_typical(const Tracks& tracks, double time);
  Features features_of(const Track& track, const Tracks& tracks, double time) const;

  const Parameters& parameters_;
  /// The margin that travelling things get here, and people. Where the detector finds them easy, a middling score means
  /// a fragment or a look-alike; in murky footage it is all that a real object gets.
  std::array<std::optional<float>, 2> typical_;
};

/// Too large and too solid to be leaves or rain.
bool is_massive(const Track& track, Size frame, const Parameters& parameters);

/// How much of the way a track has gone that would show it to be an object: 1 is enough.
float travel_progress(const Track& track, const ClutterMap& clutter, Size frame, const Parameters& parameters);

}  // namespace stillwatch::track
