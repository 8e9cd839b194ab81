#pragma once

#include <map>
#include <set>

#include "stillwatch/pipeline/camera/remembered_view.h"

namespace stillwatch::pipeline {

/// Re-identification across a restart: tells which of the objects in view are tracks from before it.
class Resumption {
 public:
  using Tracks = std::map<int, events::TrackState>;

  explicit Resumption(RememberedView view);

  /// The tracks whose pixels are still there, in this picture's size. They need no detector to be found again.
  std::vector<Object> still_standing(const Tracks& tracks, const image::Picture& masked) const;
  /// Gives each new object that is an awaited track that track's id, now and in later calls. Returns the ids of other
  /// new ones that stood there before the restart, unnoticed. `time` is on the clock of the tracks.
  std::set<int> identify(Located& located, double time, const Tracks& tracks, const image::Picture& masked);

 private:
  RememberedView view_;
  cv::Mat pixels_;  ///< Of the view, until it is out of date.
  std::optional<double> began_;
  std::map<int, int> earlier_ids_;
};

}  // namespace stillwatch::pipeline
