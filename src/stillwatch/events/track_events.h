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
  /// What has happened by this look, which was at `clock` seconds since 1970. Durations go by Located::time.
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
  struct Followed {
    Object object;
    Size size;
    Stay in_view;
    std::map<std::string, Stay> zones;
    std::map<std::string, LineWatch> lines;
    Point resting_place;
    double resting_since = 0;
    bool travelled = false;
    /// Its latest events and the zones that it was in then, which rules are asked about again when its label changes.
    std::vector<std::pair<Event, std::vector<std::string>>> past;
  };

  void follow(const Object& object, Size size);
  void rename(Followed& track);
  void follow_zones(Followed& track, const Footing& footing);
  void follow_rest(Followed& track);
  void check_dwell(Followed& track, const std::string& zone, Stay& stay);
  void end(Followed& track);
  Event describe(const Followed& track, Event event) const;
  void emit(Followed& track, Event event);

  std::string camera_;
  Layout layout_;
  std::vector<Rule> rules_;
  std::map<int, Followed> tracks_;
  double time_ = 0;
  double clock_ = 0;
  std::vector<Event> events_;
};

}  // namespace stillwatch::events
