#pragma once

#include <limits>
#include <optional>

#include "stillwatch/core/token_bucket.h"
#include "stillwatch/detect/detector.h"
#include "stillwatch/track/clutter_map.h"
#include "stillwatch/track/mosaic.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// Decides when the detector is worth a call, and on what.
///
/// Calls are paid for from a token bucket that fills with video time, at a fixed price for their size and never at
/// their measured time, so a file gives the same results on any machine under any load.
class DetectorScheduler {
 public:
  /// Tracks are in the `working` image of a picture of size `picture`.
  DetectorScheduler(const detect::Detector& detector, Size picture, Size working);

  /// What to show the detector now, if anything. The call is charged. `budget` is in cores; at 0, calls are put off.
  std::optional<Mosaic> plan(const Tracks& tracks, const ClutterMap& clutter, double time, bool reported,
                             double budget);
  /// Asks for a survey: a call on the whole picture, as at the start.
  void request_survey() { survey_due_ = true; }
  /// Whether the last survey was so recent that its detections are still being checked.
  bool is_surveying(double time) const;

 private:
  float urgency_of(const Track& track, const ClutterMap& clutter, double time) const;
  Window window_on(const Track& track) const;
  Mosaic survey() const;
  std::optional<Mosaic> affordable(const std::vector<Window>& windows, double budget) const;
  double price_of(int pixels) const;

  const detect::Detector& detector_;
  Size picture_;
  Size working_;
  TokenBucket credit_{std::numeric_limits<double>::max()};
  std::optional<double> reported_at_;
  double report_gap_ = 1;
  bool survey_due_ = true;
  double surveyed_at_ = 0;
};

}  // namespace stillwatch::track
