#pragma once

#include <limits>
#include <optional>

#include "stillwatch/core/token_bucket.h"
#include "stillwatch/detect/detector.h"
#include "stillwatch/track/mosaic.h"
#include "stillwatch/track/tracker.h"

namespace stillwatch::track {

/// How much a track needs the detector. At 1 it is worth a call, and from 0.5 it is taken along.
using Urgency = float (*)(const Track&, const Tracker&);

/// The urgency of a track where the large detector is the only one.
float usual_urgency(const Track& track, const Tracker& tracker);

/// Decides when the detector is worth a call, and on what.
///
/// Calls are paid for from a token bucket that fills with video time, at a fixed price for their size and never at
/// their measured time, so a file gives the same results on any machine under any load.
class DetectorScheduler {
 public:
  explicit DetectorScheduler(const detect::Detector& detector) : detector_(detector) {}

  /// What to show the detector now, if anything. The call is charged. `budget` is in cores; at 0, questions wait.
  std::optional<Mosaic> plan(const Tracker& tracker, Urgency urgency, double budget);

 private:
  Mosaic survey(Size picture) const;
  double price_of(int pixels) const;

  const detect::Detector& detector_;
  TokenBucket credit_{std::numeric_limits<double>::max()};
};

}  // namespace stillwatch::track
