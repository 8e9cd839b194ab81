#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch::track {

/// A spot of a few pixels that is brighter or darker than all around it.
struct PointTarget {
  Point place;
  int sign = 1;  ///< Of its contrast.
  double born_at = 0;
  double seen_at = 0;
  Point origin;
  float path = 0;
  /// It has gone far and straight enough to be an object.
  bool confirmed = false;
  int id = 0;  ///< For the tracker to fill in.

  Box box() const;
};

/// Finds and follows what is too small and slow for background subtraction, such as a distant aircraft: a spot on a
/// plain background, which was not there some seconds ago, and which then creeps along a line.
class PointTargets {
 public:
  /// `grey` is the working image, not blurred.
  void look(const cv::Mat& grey, double time);
  /// After the whole view has moved, as all its spots then have.
  void reset();

  std::vector<PointTarget>& targets() { return targets_; }

 private:
  void search(const cv::Mat& grey, double time);

  std::vector<PointTarget> targets_;
  /// The pictures of the last searches, oldest first.
  std::array<cv::Mat, 3> earlier_;
  double searched_at_ = 0;
};

}  // namespace stillwatch::track
