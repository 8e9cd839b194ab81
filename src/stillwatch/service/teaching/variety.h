#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <vector>

#include "stillwatch/core/region.h"

// Which frames are worth a person's time: those unlike the rest, and those that the model is unsure of.
namespace stillwatch::service {

struct Sketch {
  cv::Mat pixels;
  float doubt = 1;  ///< From 0 to 1.
};

/// The few pixels that frames are compared by. Throws a UsageError if the region covers nothing.
cv::Mat sketch_of(const cv::Mat& miniature, const Region& region);

/// The index of the waiting frame that should make room for `fresh`, if any is worth clearly less. So a quiet camera
/// soon stops writing.
std::optional<size_t> displaced_by(const Sketch& fresh, std::span<const Sketch> waiting,
                                   std::span<const Sketch> labelled);

/// The indices of the waiting frames, each the farthest from the labelled ones and those before it.
std::vector<size_t> varied_order(std::span<const Sketch> waiting, std::span<const Sketch> labelled);

}  // namespace stillwatch::service
