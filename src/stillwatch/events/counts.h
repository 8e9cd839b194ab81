#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "stillwatch/events/event.h"
#include "stillwatch/events/layout.h"

namespace stillwatch::events {

/// Line crossings and zone entries by class and direction, for each quarter of an hour. Each counts under the label
/// of its event, as in the service. One that had none takes the first that its track gets, so give it the events
/// up to TrackEvents::finish().
class Counts {
 public:
  static constexpr int kPeriodSeconds = 900;

  /// Says that the camera was watched between these times, so that a period with no traffic gets its rows of 0.
  void watched(const std::string& camera, const Layout& layout, double from, double to);
  void add(const Event& event);

  /// The columns are start, end, seconds (watched), camera, place, direction, class and count.
  std::string csv(const std::function<std::string(double)>& time_text) const;

 private:
  /// A line and one of its directions, or a zone and "entered".
  using Place = std::pair<std::string, std::string>;
  struct Camera {
    std::vector<Place> places;
    std::map<int64_t, double> seconds_watched;
    std::map<int, std::vector<std::pair<int64_t, Place>>> unnamed_in_view;
    std::map<std::string, std::map<std::pair<int64_t, Place>, int>> by_label;
  };
  std::map<std::string, Camera> cameras_;
};

}  // namespace stillwatch::events
