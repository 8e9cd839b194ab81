#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "stillwatch/nets/backbone.h"

namespace stillwatch::discover {

using Descriptor = std::vector<float>;

/// Turns a view of an object into numbers. Several threads may share one.
class Describer {
 public:
  explicit Describer(const nets::RuntimeOptions& runtime);

  /// `cutout` is what cut_out() made of `box`.
  Descriptor describe(const cv::Mat& cutout, const Box& box) const;

 private:
  nets::Backbone backbone_;
};

}  // namespace stillwatch::discover
