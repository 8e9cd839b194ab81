#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "stillwatch/events/event.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::events {

/// Camera tampering detection: tells from the pictures whether a camera is frozen, blind or has been moved. It checks
/// one frame a second.
class Health {
 public:
  struct Verdict {
    Kind status = Kind::online;  ///< Or frozen, or blind.
    bool moved = false;          ///< True once for each move.
  };

  /// A camera is frozen after `frozen_seconds` of one picture; 0 means never.
  explicit Health(double frozen_seconds) : frozen_seconds_(frozen_seconds) {}

  /// A camera that sees one of `objects` sharply is not blind, however plain the rest is, as in fog or snow.
  Verdict look(const image::Frame& frame, const std::vector<Object>& objects);
  /// After a gap in the pictures. The view is remembered, since cameras get moved while they are off.
  void restart();

 private:
  bool is_frozen(const cv::Mat& grey, double time);
  bool has_moved(const cv::Mat& edges, double time);

  double frozen_seconds_;
  Kind status_ = Kind::online;
  std::optional<double> looked_at_;
  cv::Mat detail_;
  std::optional<double> featureless_since_;

  cv::Mat previous_;
  cv::Mat frozen_picture_;
  /// The last two times at which the picture had new noise.
  std::array<double, 2> renewed_at_{};

  /// Edge maps of the usual view, and of a different view that has lasted since `other_since_`.
  cv::Mat view_;
  cv::Mat other_view_;
  double other_since_ = 0;
};

}  // namespace stillwatch::events
