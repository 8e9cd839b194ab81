#pragma once

#include <vector>

#include "stillwatch/core/region.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/track/association.h"
#include "stillwatch/track/confidence.h"
#include "stillwatch/track/follower.h"
#include "stillwatch/track/motion/point_targets.h"

namespace stillwatch::track {

/// The tracks of one camera whose pictures are all of one size. Each look is advance(), then at most one apply(), then
/// finish().
class Tracker {
 public:
  /// Ids count on from `last_id`. Stages are charged to `times`.
  Tracker(Size picture, int last_id, const Parameters& parameters, ThreadPool& pool, StageTimes& times);

  /// Follows the pixels into this frame. Costs next to nothing if none has changed.
  void advance(const image::Frame& frame);
  /// After the first advance(), takes up objects that are known to stand there. Their boxes are in the picture's
  /// pixels.
  void adopt(const std::vector<Object>& standing);
  /// Takes a detector's answer about this frame. The large detector's first is taken to be of the whole picture.
  void apply(const Detections& detections);
  /// The objects to report, in the picture's pixels. Nothing starts in the `masks`.
  std::vector<Object> finish(const std::vector<Region>& masks);

  /// Whether the detector has yet to see the whole of this view.
  bool needs_survey() const { return !surveyed_at_; }
  /// Whether it did so recently that what it turned up is still being checked.
  bool is_surveying() const { return motion_.time - surveyed_at_.value_or(motion_.time) <= parameters_.survey_seconds; }

  const Parameters& parameters() const { return parameters_; }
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
  void give_ids();
  void report_points(std::vector<Object>& objects);
  Object object_of(const Track& track) const;

  const Parameters parameters_;
  Size picture_;
  int last_id_;
  StageTimes& times_;
  MotionSensor sensor_;
  PointTargets points_;
  ClutterMap clutter_;
  Follower follower_;
  ConfidenceEstimator confidence_;
  Tracks tracks_;
  Motion motion_;
  /// Fades from 255 at each pixel that has lately changed.
  cv::Mat activity_;
  std::optional<double> surveyed_at_;
  bool changed_ = false;
  bool answered_ = false;
};

}  // namespace stillwatch::track
