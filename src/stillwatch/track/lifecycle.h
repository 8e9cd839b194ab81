#pragma once

#include <string_view>

#include "stillwatch/core/region.h"
#include "stillwatch/track/clutter_map.h"
#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// A track that is known from an earlier run to stand in this box.
Track parked_since_before(const Box& box, double time, const Parameters& parameters);

/// The state machine of a track. Each transition is logged with its reason, at the debug level.
///
///     candidate -> moving <-> parked
///                    ^ |        |
///                    | v        |
///                    lost <-----+         and from any of them to ended
class Lifecycle {
 public:
  Lifecycle(const Motion& motion, Background& background, ClutterMap& clutter, const Parameters& parameters)
      : motion_(motion), background_(background), clutter_(clutter), parameters_(parameters) {}

  /// Ends a look, once its boxes and confidences are final. Removes the tracks that end.
  void update(Tracks& tracks, const std::vector<Region>& masks);

  /// Where the background must not be learned for a track's sake, if anywhere.
  std::optional<Box> ground_held_by(const Track& track) const;

 private:
  void update_candidate(Track& track, const Tracks& tracks);
  void update_moving(Track& track, const Tracks& tracks);
  void update_parked(Track& track);
  void update_lost(Track& track, const Tracks& tracks);

  void weigh_travel(Track& track) const;
  /// Why it is an object now. Empty if it is not.
  std::string_view grounds_of(const Track& track, const Tracks& tracks) const;
  /// Whether a candidate may be something that was put down.
  bool may_be_left(const Track& track) const;
  bool has_left_rest(const Track& track) const;
  void park(Track& track, std::string_view reason);
  void unpark(Track& track, State next, std::string_view reason);
  void change(Track& track, State next, std::string_view reason) const;
  double seconds_since(double time) const { return motion_.time - time; }

  const Motion& motion_;
  Background& background_;
  ClutterMap& clutter_;
  const Parameters& parameters_;
};

}  // namespace stillwatch::track
