#include "stillwatch/pipeline/camera/remembered_view.h"

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>
#include <ranges>

#include "stillwatch/core/quantile.h"
#include "stillwatch/media/writer.h"

namespace stillwatch::pipeline {
namespace {

constexpr double kViewSide = 640;
/// Each picture is a write to what may be a memory card.
constexpr double kLeastSecondsBetweenViews = 5;
constexpr double kMostSecondsBetweenViews = 600;
constexpr double kSecondsToAnnounce = 2;
constexpr double kSecondsToPark = 1.5;

constexpr int kChangedLevels = 24;
constexpr double kOtherColourLevels = 20;

cv::Mat smoothed(const cv::Mat& rgb) {
  cv::Mat smooth;
  cv::GaussianBlur(rgb, smooth, {5, 5}, 0);
  return smooth;
}

/// The median, so that what has come or gone does not bias it.
cv::Scalar gain_between(const cv::Mat& from, const cv::Mat& to) {
  const cv::Mat_<cv::Vec3b> few_from = image::resized(from, {32, 18});
  const cv::Mat_<cv::Vec3b> few_to = image::resized(to, {32, 18});
  cv::Scalar gain;
  for (int channel = 0; channel < 3; ++channel) {
    std::vector<float> ratios;
    for (int i = 0; std::cmp_less(i, few_from.total()); ++i)
      ratios.push_back((few_to(i)[channel] + 1.0F) / (few_from(i)[channel] + 1.0F));
    gain[channel] = median(ratios);
  }
  return gain;
}

}  // namespace

void ViewKeeper::look(const image::Frame& masked, double time, const std::map<int, events::TrackState>& tracks) {
  if (fresh_ && time >= fresh_->time + kSecondsToAnnounce) kept_ = *std::exchange(fresh_, std::nullopt);
  const auto has_parked = [&](const events::TrackState& track) {
    return !kept_.shows(track) && time >= track.resting_since + kSecondsToPark;
  };
  const double waited = taken_at_ ? time - *taken_at_ : kMostSecondsBetweenViews;
  if (waited < kLeastSecondsBetweenViews ||
      (waited < kMostSecondsBetweenViews && std::ranges::none_of(tracks | std::views::values, has_parked)))
    return;
  const Size full = masked.picture->size();
  const double scale = std::min(kViewSide / std::max(full.width, full.height), 1.0);
  const Size size{std::max(cvRound(full.width * scale), 1), std::max(cvRound(full.height * scale), 1)};
  fresh_ = {std::make_shared<std::string>(media::encode_image(masked.picture->rgb(size), ".jpg", 80)), time};
  taken_at_ = time;
}

ViewComparison::ViewComparison(const cv::Mat& before, const image::Picture& now)
    : before_(smoothed(before)), now_(smoothed(now.rgb(image::size_of(before)))) {
  cv::multiply(before_, gain_between(before_, now_), before_);
  cv::Mat difference;
  cv::absdiff(before_, now_, difference);
  cv::inRange(difference, cv::Scalar::all(0), cv::Scalar::all(kChangedLevels), changed_);
  changed_ = ~changed_;
  same_light_ = cv::mean(changed_)[0] / 255 < 0.3;
}

ViewComparison::Verdict ViewComparison::at(const Box& box) const {
  const Size size = image::size_of(now_);
  const cv::Rect place = image::rect_of(box.rescaled({1, 1}, size), size);
  if (place.empty()) return Verdict::unsure;
  const double changed = cv::mean(changed_(place))[0] / 255;
  if (changed < 0.1) return Verdict::untouched;
  // A shadow changes a thing's brightness, and leaves its pattern and its colour.
  cv::Mat pattern;
  cv::matchTemplate(now_(place), before_(place), pattern, cv::TM_CCOEFF_NORMED);
  const cv::Scalar was = cv::mean(before_(place));
  const cv::Scalar is = cv::mean(now_(place));
  const double shade = std::clamp(cv::norm(is) / std::max(cv::norm(was), 1.0), 0.6, 1 / 0.6);
  const bool same_colour = cv::norm(is - was * shade) < kOtherColourLevels;
  if (same_colour && pattern.at<float>(0) > 0.8F) return Verdict::alike;
  const bool differs = changed > 0.4 && (!same_colour || pattern.at<float>(0) < 0.5F);
  return same_light_ && differs ? Verdict::different : Verdict::unsure;
}

}  // namespace stillwatch::pipeline
