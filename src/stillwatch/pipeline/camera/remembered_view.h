#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>

#include "stillwatch/events/track_state.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::pipeline {

/// A small picture of a camera's view, by which a later run tells what has stayed from what has come.
struct RememberedView {
  std::shared_ptr<const std::string> jpeg;  ///< Null if there is none.
  double time = 0;                          ///< On the clock of the tracks.

  /// Whether the track stood where it does now when the picture was taken.
  bool shows(const events::TrackState& track) const { return jpeg && track.resting_since <= time; }
};

/// Takes a RememberedView now and then, and when something has parked.
class ViewKeeper {
 public:
  explicit ViewKeeper(RememberedView earlier = {}) : kept_(std::move(earlier)) {}

  void look(const image::Frame& masked, double time, const std::map<int, events::TrackState>& tracks);
  const RememberedView& kept() const { return kept_; }

 private:
  RememberedView kept_;
  /// It waits until all that it shows has been announced.
  std::optional<RememberedView> fresh_;
  std::optional<double> taken_at_;
};

/// Compares places in a remembered view with the same places now, allowing for exposure and white balance.
class ViewComparison {
 public:
  enum class Verdict { untouched, alike, unsure, different };

  /// `before` is 8-bit RGB.
  ViewComparison(const cv::Mat& before, const image::Picture& now);
  /// The box is in fractions of the frame. Nothing is `different` once the light has changed all over.
  Verdict at(const Box& box) const;

 private:
  cv::Mat before_;
  cv::Mat now_;
  cv::Mat changed_;
  bool same_light_ = false;
};

}  // namespace stillwatch::pipeline
