#pragma once

#include <map>
#include <set>
#include <vector>

#include "stillwatch/events/rules.h"
#include "stillwatch/events/track_state.h"

namespace stillwatch::events {

/// Turns the tracks of one camera or file into events.
class TrackEvents {
 public:
  /// The tracks as text, and when the last frame was: on their own clock, which runs on from one run to the next, and
  /// in seconds since 1970.
  struct Memory {
    double time = 0;
    double clock = 0;
    std::map<int, std::string> tracks;
  };

  explicit TrackEvents(std::string camera) : camera_(std::move(camera)) {}

  /// Keeps the tracks, and what is known of them in zones and lines that stay as they were.
  void configure(Layout layout, std::vector<Rule> rules);
  /// The events up to this frame, which was taken at `clock` seconds since 1970. Durations use Located::time. New
  /// tracks that are among `stood_there` are silent.
  std::vector<Event> update(const Located& located, double clock, const std::set<int>& stood_there = {});
  /// Ends every track, as at the end of a file.
  std::vector<Event> finish();

  Memory memory();
  /// Call it before the first frame. The tracks are awaited: none ends unseen before stop_waiting().
  void restore(const Memory& memory);
  void stop_waiting();
  /// What a frame's time is on the clock of the tracks.
  double time_of(double frame_time, double clock) const;

  const std::map<int, TrackState>& tracks() const { return tracks_; }
  int in_view() const { return static_cast<int>(tracks_.size()); }
  /// The number of tracks in each zone.
  std::map<std::string, int> occupancy() const;

 private:
  void follow(const Object& object, Size size, bool stood_there);
  void announce(TrackState& track);
  void rename(TrackState& track);
  void follow_zones(TrackState& track, const FootPoint& foot);
  void follow_rest(TrackState& track);
  void check_dwell(TrackState& track, const std::string& zone, Stay& stay);
  void leave(TrackState& track, std::string zone);
  void end(TrackState& track);
  Event describe(const TrackState& track, Event event) const;
  void emit(TrackState& track, Event event);

  std::string camera_;
  Layout layout_;
  std::vector<Rule> rules_;
  std::map<int, TrackState> tracks_;
  /// The text of each track, and the box that it has, until that is out of date.
  std::map<int, std::pair<std::string, Box>> saved_;
  /// Added to the frames' times. After restore() it is unknown until the first.
  std::optional<double> origin_ = 0;
  double time_ = 0;
  double clock_ = 0;
  std::vector<Event> events_;
};

}  // namespace stillwatch::events
