#include "stillwatch/events/health.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace stillwatch::events {
namespace {

constexpr Size kFine{320, 180};
constexpr Size kCoarse{80, 45};
constexpr double kLookSeconds = 0.95;
constexpr double kBlindSeconds = 3;
/// Grey levels between neighbours that make an edge, and the share of edges that a burnt-in clock stays under.
constexpr double kEdgeContrast = 2;
constexpr double kBlindEdgeShare = 0.04;
/// Grey levels by which an encoder may vary one picture from keyframe to keyframe.
constexpr double kRecodingError = 6;
constexpr double kMovedSeconds = 5;
constexpr double kSameViewCorrelation = 0.4;

/// Edge strength, which survives the switch to infrared where brightness does not.
cv::Mat edges_of(const cv::Mat& grey) {
  const cv::Mat coarse = image::resized(grey, kCoarse);
  cv::Mat edges;
  cv::Laplacian(coarse, edges, CV_32F, 1, 0.25);
  return cv::abs(edges);
}

double correlation(const cv::Mat& a, const cv::Mat& b) {
  const cv::Mat x = a - cv::mean(a);
  const cv::Mat y = b - cv::mean(b);
  return x.dot(y) / std::max(cv::norm(x) * cv::norm(y), 1e-6);
}

}  // namespace

void Health::restart() {
  status_ = Kind::online;
  looked_at_ = featureless_since_ = std::nullopt;
  repeats_.clear();
  other_view_ = cv::Mat();
}

Health::Verdict Health::look(const image::Frame& frame, bool sees_objects) {
  if (looked_at_ && frame.time < *looked_at_ + kLookSeconds) return {status_};
  looked_at_ = frame.time;
  const cv::Mat grey = frame.picture->grey(kFine);
  cv::Mat edges = edges_of(grey);
  const bool featureless = cv::countNonZero(edges > kEdgeContrast) < kBlindEdgeShare * kCoarse.area();
  featureless_since_ = featureless && !sees_objects ? featureless_since_.value_or(frame.time) : std::optional<double>();
  status_ = is_frozen(grey, frame.time) ? Kind::frozen : Kind::online;
  if (featureless_since_ && frame.time - *featureless_since_ >= kBlindSeconds) status_ = Kind::blind;
  cv::sqrt(edges, edges);  // So that a few hard edges, such as a clock's, do not outvote the scene.
  return {status_, !featureless && has_moved(edges, frame.time)};
}

// A sensor never gives the same picture twice. Its encoder may, but not for most of the time and across keyframes.
bool Health::is_frozen(const cv::Mat& grey, double time) {
  if (frozen_seconds_ <= 0) return false;
  if (repeats_.empty() || cv::norm(grey, frozen_picture_, cv::NORM_INF) > kRecodingError) {
    repeats_.clear();
    frozen_picture_ = grey;
  }
  repeats_.emplace_back(time, !repeats_.empty() && cv::norm(grey, previous_, cv::NORM_INF) == 0);
  previous_ = grey;
  if (time - repeats_.front().first < frozen_seconds_) return false;
  while (time - repeats_[1].first >= frozen_seconds_) repeats_.pop_front();
  const auto exact = std::ranges::count(repeats_, true, &std::pair<double, bool>::second);
  return status_ == Kind::frozen ? exact > 0 : 2 * exact >= std::ssize(repeats_);
}

bool Health::has_moved(const cv::Mat& edges, double time) {
  if (view_.empty()) view_ = edges;
  if (correlation(edges, view_) >= kSameViewCorrelation) {
    cv::accumulateWeighted(edges, view_, 0.05);
    other_view_ = cv::Mat();
    return false;
  }
  // A lorry that fills the picture keeps changing it; a new view holds still.
  if (other_view_.empty() || correlation(edges, other_view_) < kSameViewCorrelation) {
    other_view_ = edges;
    other_since_ = time;
  }
  if (time - other_since_ < kMovedSeconds) return false;
  view_ = std::exchange(other_view_, {});
  return true;
}

}  // namespace stillwatch::events
