#pragma once

#include <vector>

#include "stillwatch/core/region.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/track/association.h"
#include "stillwatch/track/clutter_map.h"

namespace stillwatch::track {

/// Multi-object tracking for one camera whose pictures are all of one size. For each frame, call advance(), then
/// apply() for any detections, then finish().
class Tracker {
 public:
  /// Ids count on from `last_id`. Stages are charged to `times`.
  Tracker(Size picture, int last_id, ThreadPool& pool, StageTimes& times);

  /// Moves the tracks into this frame. Costs next to nothing if no pixel has changed.
  void advance(const image::Frame& frame, const std::vector<Region>& masks);
  /// Takes detections in this frame.
  void apply(const Detections& detections, AdaptiveThreshold& threshold);
  /// The objects to report, in the picture's pixels.
  std::vector<Object> finish();

  Size picture_size() const { return picture_; }
  Size working_size() const { return sensor_.working_size(); }
  /// The brightness of the empty scene.
  const cv::Mat& background() const { return sensor_.background().grey(); }
  const Tracks& tracks() const { return tracks_; }
  const ClutterMap& clutter() const { return clutter_; }
  /// Of the last look in which something had changed, but with this look's time.
  const Motion& motion() const { return motion_; }
  bool changed() const { return changed_; }
  int last_id() const { return last_id_; }

 private:
  void judge(Track& track, const std::vector<Region>& masks);
  void learn_background();
  void give_ids();

  Size picture_;
  int last_id_;
  ThreadPool& pool_;
  StageTimes& times_;
  MotionSensor sensor_;
  ClutterMap clutter_;
  TemplateTracker template_tracker_;
  Tracks tracks_;
  Motion motion_;
  bool changed_ = false;
  bool answered_ = false;
};

}  // namespace stillwatch::track
