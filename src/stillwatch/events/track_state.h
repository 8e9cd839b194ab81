#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "stillwatch/events/event.h"
#include "stillwatch/events/places.h"

namespace stillwatch::events {

/// Time spent in view, or in a zone.
struct Stay {
  double since = 0;
  double until = 0;
  /// The rules whose dwell time it has reached.
  std::set<std::string> alarmed;
};

/// What is known of one track, for the sake of its events.
struct TrackState {
  Object object;
  Size size;
  double seen_at = 0;
  Stay in_view;
  std::map<std::string, Stay> zones;
  std::map<std::string, CrossingDetector> lines;
  Point resting_place;
  double resting_since = 0;
  bool travelled = false;
  /// Its latest events, each with the zones that it was in then. Rules are run on them again when its label changes.
  std::vector<std::pair<Event, std::vector<std::string>>> past;
  /// It was first found after a restart, where it had stood before. It has no events until it moves.
  bool silent = false;
  /// It is from before a restart, and has not been seen since.
  bool awaited = false;

  /// As JSON, without the ends of its stays, so that the text of what is parked does not change.
  std::string saved() const;
  /// Its stays last `until` then, and its lines are as the `layout` has them now. Throws if `saved` is damaged.
  static TrackState restored(const std::string& saved, const std::string& camera, const Layout& layout, double until);
};

}  // namespace stillwatch::events
