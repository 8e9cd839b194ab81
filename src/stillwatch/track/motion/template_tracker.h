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

/// The correlation, from -1 to 1, of an anchor's pixels with those in `box` now. Exposure does not change it.
float correlation(const Template& reference, const cv::Mat& grey, const Box& box);

/// Carries boxes from one look to the next. A search finds the object however fast it went; dense flow from there gives
/// the fraction of a pixel and the change of size. Both work on a crop in which every object is the same few pixels
/// wide, so a call costs the same for a lorry and a fox.
class TemplateTracker {
 public:
  struct Request {
    Template reference;
    Box expected;
    /// How far from there to search, in sizes of the object.
    float reach = 1;
    /// Which of the anchor's pixels are the object's. Empty, or too few, means all in its box.
    cv::Mat own_pixels;
    /// Parts of the anchor that belong to other objects.
    std::vector<Box> hidden;
  };

  TemplateTracker();

  /// Nothing where no place fits clearly better than the others.
  std::optional<Box> carry(const Request& request, const Motion& now, ThreadPool& pool);

 private:
  flow::Farneback flow_;
};

}  // namespace stillwatch::track
