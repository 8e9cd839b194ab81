#include "stillwatch/events/health.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "stillwatch/core/quantile.h"

namespace stillwatch::events {
namespace {

constexpr Size kFine{320, 180};
constexpr Size kCoarse{80, 45};
constexpr double kLookSeconds = 0.95;
constexpr double kBlindSeconds = 1.9;
/// Grey levels between neighbours that make an edge, and the share of edges that a burnt-in clock stays under.
constexpr double kEdgeContrast = 2;
constexpr double kBlindEdgeShare = 0.04;
constexpr double kMaxNoise = 3;
constexpr double kSharpContrast = 12;
/// Grey levels by which an encoder may vary one picture: in any one pixel, and on average.
constexpr double kRecodingError = 24;
constexpr double kMeanRecodingError = 0.15;
constexpr double kMovedSeconds = 5;
constexpr double kSameViewCorrelation = 0.4;

/// Signed. Its strength survives the switch to infrared, where brightness does not.
cv::Mat detail_of(const cv::Mat& grey) {
  cv::Mat detail;
  cv::Laplacian(image::resized(grey, kCoarse), detail, CV_32F, 1, 0.25);
  return detail;
}

/// Whether two looks share hardly an edge. The noise of a dark picture makes edges too, but never the same ones.
bool is_featureless(const cv::Mat& detail, const cv::Mat& before) {
  const double noise = median(cv::Mat(cv::abs(detail - before)).reshape(1, 1));
  const double contrast = kEdgeContrast + std::min<double>(noise, kMaxNoise);
  const int edges =
      cv::countNonZero(cv::min(detail, before) > contrast) + cv::countNonZero(cv::max(detail, before) < -contrast);
  return edges < kBlindEdgeShare * kCoarse.area();
}

/// Whether a box differs from the ring around it by far more than that ring varies, as a distant aircraft does.
bool stands_out(const Box& box, const image::Picture& picture) {
  const cv::Rect inner = image::rect_of(box, picture.size());
  const cv::Rect outer = image::rect_of(box.grown(box.width, box.height), picture.size());
  if (inner.empty() || inner == outer) return false;
  cv::Mat grey;
  cv::cvtColor(picture.rgb_part(outer, {outer.width, outer.height}), grey, cv::COLOR_RGB2GRAY);
  cv::Mat ring(grey.size(), CV_8U, cv::Scalar(255));
  ring(inner - outer.tl()) = 0;
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(grey, mean, deviation, ring);
  return cv::norm(grey(inner - outer.tl()), cv::Mat(inner.size(), CV_8U, mean), cv::NORM_INF) >
         kSharpContrast + 5 * deviation[0];
}

bool sees_any(const std::vector<Object>& objects, const cv::Mat& detail, const image::Picture& picture) {
  return std::ranges::any_of(objects, [&](const Object& object) {
    const Box coarse = object.box.rescaled(picture.size(), kCoarse);
    const cv::Rect place = image::rect_of(coarse.grown(1, 1), kCoarse);
    return object.label || (!place.empty() && cv::norm(detail(place), cv::NORM_INF) > kSharpContrast) ||
           (coarse.area() < 4 && stands_out(object.box, picture));
  });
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
  detail_ = frozen_picture_ = other_view_ = cv::Mat();
}

Health::Verdict Health::look(const image::Frame& frame, const std::vector<Object>& objects) {
  if (looked_at_ && frame.time < *looked_at_ + kLookSeconds) {
    // What crosses snow or a plain sky must not go unreported until the next look.
    if (status_ == Kind::blind && !objects.empty() &&
        sees_any(objects, detail_of(frame.picture->grey(kFine)), *frame.picture)) {
      status_ = Kind::online;
      featureless_since_.reset();
    }
    return {status_};
  }
  looked_at_ = frame.time;
  const cv::Mat grey = frame.picture->grey(kFine);
  const cv::Mat detail = detail_of(grey);
  const cv::Mat before = std::exchange(detail_, detail);
  if (before.empty()) return {status_};
  const bool featureless = is_featureless(detail, before);
  featureless_since_ = featureless && !sees_any(objects, detail, *frame.picture)
                           ? featureless_since_.value_or(frame.time)
                           : std::optional<double>();
  status_ = is_frozen(grey, frame.time) ? Kind::frozen : Kind::online;
  if (featureless_since_ && frame.time - *featureless_since_ >= kBlindSeconds) status_ = Kind::blind;
  cv::Mat edges;
  cv::sqrt(cv::abs(detail), edges);  // So that a few hard edges, such as a clock's, do not outvote the scene.
  return {status_, !featureless && has_moved(edges, frame.time)};
}

// A still scene and a frozen picture both come as near copies of the last frame. But each keyframe of a working camera
// brings new noise, where a frozen one's at most sharpens the picture once.
bool Health::is_frozen(const cv::Mat& grey, double time) {
  if (frozen_seconds_ <= 0) return false;
  if (frozen_picture_.empty() || cv::norm(grey, frozen_picture_, cv::NORM_INF) > kRecodingError) {
    frozen_picture_ = grey;
    renewed_at_ = {time, time};
  } else if (cv::norm(grey, previous_, cv::NORM_L1) > kMeanRecodingError * kFine.area()) {
    renewed_at_ = {renewed_at_[1], time};
  }
  previous_ = grey;
  return time - renewed_at_[0] >= frozen_seconds_;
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
