#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <vector>

#include "stillwatch/core/region.h"

// Diversity and uncertainty sampling for active learning: the frames worth labelling are those unlike the rest, and
// those that the model is unsure of.
namespace stillwatch::service {

struct Sketch {
  cv::Mat pixels;
  float doubt = 1;  ///< From 0 to 1.
};

/// A tiny image of the region, by which frames are compared. Throws a UsageError if the region covers nothing.
cv::Mat sketch_of(const cv::Mat& miniature, const Region& region);

/// The index of the waiting frame that `fresh` should replace, if one is clearly less useful. The margin means that a
/// quiet camera soon stops writing frames.
std::optional<size_t> displaced_by(const Sketch& fresh, std::span<const Sketch> waiting,
                                   std::span<const Sketch> labelled);

/// Farthest-point sampling (greedy k-centre): the indices of the waiting frames, each the farthest from the labelled
/// ones and those before it.
std::vector<size_t> varied_order(std::span<const Sketch> waiting, std::span<const Sketch> labelled);

}  // namespace stillwatch::service
