#pragma once

#include <optional>
#include <vector>

#include "stillwatch/image/picture.h"
#include "stillwatch/track/motion/background.h"

namespace stillwatch::track {

/// What moved in one look (a processed frame). Images are the working image: the picture shrunk to at most 640x360
/// pixels' worth.
struct Motion {
  double time = 0;
  double seconds = 0;  ///< Since the look before.
  Planes planes;
  cv::Mat changed;     ///< Mask of what differs from the look before.
  cv::Mat foreground;  ///< Mask of what differs from the background.
  cv::Mat solid;       ///< The foreground, less what may be shadow.
  /// The product of all changes of exposure so far; only the ratio of two looks' values means anything.
  double exposure = 1;
  cv::Point shake;  ///< How far the whole scene has moved since the look before.
  /// Most of the picture changed at once, as on a switch to night mode, and the background starts anew.
  bool restarted = false;

  const cv::Mat& grey() const { return planes[0]; }
  Size size() const { return image::size_of(grey()); }
};

/// The share of a box's pixels that a mask sets.
float share_set(const cv::Mat& mask, const Box& box);

/// Motion detection by frame differencing and background subtraction, for one camera's pictures, all of one size.
class MotionSensor {
 public:
  explicit MotionSensor(Size picture);

  /// `grey` is the frame's at the working size. Returns nothing, at little cost, if it is unchanged and `needed` is
  /// false. After any other result, call learn().
  std::optional<Motion> look(const image::Frame& frame, const cv::Mat& grey, bool needed);
  void learn(const Motion& motion, const std::vector<cv::Rect>& occupied);

  Size working_size() const { return size_; }
  Background& background() { return *background_; }
  const Background& background() const { return *background_; }

 private:
  float threshold_for(const cv::Mat& grey, const cv::Mat& step);
  void compare(Motion& motion, float threshold);
  cv::Point find_shake(const cv::Mat& grey) const;

  Size size_;
  std::optional<Background> background_;
  cv::Mat previous_;
  double previous_time_ = 0;
  double learned_at_ = 0;
  double exposure_ = 1;
  std::optional<float> noise_;
};

}  // namespace stillwatch::track
