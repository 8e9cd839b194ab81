#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "stillwatch/core/geometry.h"
#include "stillwatch/flow/farneback.h"
#include "stillwatch/track/motion/motion_sensor.h"

namespace stillwatch::track {

/// An object as it was last seen clearly. It shares the whole working image of that look.
struct Template {
  cv::Mat grey;
  Box box;
  double exposure = 1;
};

/// The normalised cross-correlation, from -1 to 1, of a template with the pixels in `box`. Exposure does not change it.
float correlation(const Template& reference, const cv::Mat& grey, const Box& box);

/// Tracking by template matching. A search finds the object however fast it went; dense optical flow from there gives
/// the sub-pixel shift and the change of size. Both work on a crop in which every object is the same few pixels wide,
/// so a call costs the same for a lorry and a fox.
class TemplateTracker {
 public:
  struct Request {
    Template reference;
    Box expected;
    /// How far from there to search, in sizes of the object.
    float reach = 1;
    /// Which of the template's pixels are the object's. Empty, or too few, means all in its box.
    cv::Mat own_pixels;
    /// Parts of the template that other objects occlude.
    std::vector<Box> hidden;
  };

  TemplateTracker();

  /// Nothing where no place fits clearly better than the others.
  std::optional<Box> find(const Request& request, const Motion& now, ThreadPool& pool);

 private:
  flow::Farneback flow_;
};

}  // namespace stillwatch::track
