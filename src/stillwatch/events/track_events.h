#pragma once

#include <map>
#include <set>
#include <vector>

#include "stillwatch/events/places.h"
#include "stillwatch/events/rules.h"

namespace stillwatch::events {

/// Turns the tracks of one camera or file into events.
class TrackEvents {
 public:
  explicit TrackEvents(std::string camera) : camera_(std::move(camera)) {}

  /// Keeps the tracks, and what is known of them in zones and lines that stay as they were.
  void configure(Layout layout, std::vector<Rule> rules);
  /// The events up to this frame, which was taken at `clock` seconds since 1970. Durations use Located::time.
  std::vector<Event> update(const Located& located, double clock);
  /// Ends every track, as at the end of a file.
  std::vector<Event> finish();

  int in_view() const { return static_cast<int>(tracks_.size()); }
  /// The number of tracks in each zone.
  std::map<std::string, int> occupancy() const;

 private:
  struct Stay {
    double since = 0;
    double until = 0;
    /// The rules whose dwell time it has reached.
    std::set<std::string> alarmed;
  };
  struct TrackState {
    Object object;
    Size size;
    Stay in_view;
    std::map<std::string, Stay> zones;
    std::map<std::string, CrossingDetector> lines;
    Point resting_place;
    double resting_since = 0;
    bool travelled = false;
    /// Its latest events, each with the zones that it was in then. Rules are run on them again when its label changes.
    std::vector<std::pair<Event, std::vector<std::string>>> past;
  };

  void follow(const Object& object, Size size);
  void rename(TrackState& track);
  void follow_zones(TrackState& track, const FootPoint& foot);
  void follow_rest(TrackState& track);
  void check_dwell(TrackState& track, const std::string& zone, Stay& stay);
  void end(TrackState& track);
  Event describe(const TrackState& track, Event event) const;
  void emit(TrackState& track, Event event);

  std::string camera_;
  Layout layout_;
  std::vector<Rule> rules_;
  std::map<int, TrackState> tracks_;
  double time_ = 0;
  double clock_ = 0;
  std::vector<Event> events_;
};

}  // namespace stillwatch::events
