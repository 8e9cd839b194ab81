#include "stillwatch/locate/motion/background.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/core/quantile.h"

namespace stillwatch::locate {
namespace {

constexpr double kMeanSeconds = 6;
constexpr double kVarianceSeconds = 4;
constexpr int kSettledTenths = 6;
constexpr double kDeviations = 3;
/// Cameras keep colour smoother than brightness, so less of it counts.
constexpr float kColourThresholdShare = 0.7F;
/// Darker than this share of the background is taken for an object, although the darkest shadows are too.
constexpr float kDarkestShadow = 0.45F;

cv::Rect halved(const cv::Rect& area, const cv::Mat& plane) {
  return cv::Rect(area.x / 2, area.y / 2, (area.width + 1) / 2, (area.height + 1) / 2) & cv::Rect({}, plane.size());
}

cv::Mat stretched(const cv::Mat& mask, const cv::Mat& like) {
  cv::Mat result;
  cv::resize(mask, result, like.size(), 0, 0, cv::INTER_NEAREST);
  return result;
}

/// How far each pixel lies outside the range of its background's neighbours, so that half a pixel of tremor, or a
/// codec's ringing, makes no outline.
cv::Mat distance_outside(const cv::Mat& now, const cv::Mat& background) {
  static const cv::Mat cross = cv::getStructuringElement(cv::MORPH_CROSS, {3, 3});
  cv::Mat low;
  cv::Mat high;
  cv::erode(background, low, cross);
  cv::dilate(background, high, cross);
  cv::subtract(low, now, low);
  cv::subtract(now, high, high);
  return cv::max(low, high);
}

/// Where the colour is neither the background's nor that of the background in shade, which is nearer to grey.
cv::Mat colour_distance(const cv::Mat& now, const cv::Mat& background) {
  cv::Mat shaded;
  background.convertTo(shaded, CV_8U, 0.6, 0.4 * 128);
  cv::Mat below;
  cv::Mat above;
  cv::subtract(cv::min(background, shaded), now, below);
  cv::subtract(now, cv::max(background, shaded), above);
  return cv::max(below, above);
}

/// The median of a sample of an 8-bit image.
int typical_value(const cv::Mat& pixels) {
  cv::Mat_<uint8_t> sample;
  cv::resize(pixels, sample, {24, 16}, 0, 0, cv::INTER_NEAREST);
  return static_cast<int>(median({sample.begin(), sample.end()}));
}

}  // namespace

Background::Background(const Planes& first)
    : variance_(cv::Mat::zeros(first[0].size(), CV_32F)), settled_(cv::Mat::zeros(first[0].size(), CV_8U)) {
  for (size_t i = 0; i < first.size(); ++i) first[i].convertTo(mean_[i], CV_32F);
  round_means();
}

void Background::round_means() {
  for (size_t i = 0; i < mean_.size(); ++i) mean_[i].convertTo(rounded_[i], CV_8U);
}

float Background::match_exposure(const cv::Mat& grey) {
  constexpr int kStep = 12;
  std::vector<float> gains;
  for (int y = kStep / 2; y < grey.rows; y += kStep) {
    for (int x = kStep / 2; x < grey.cols; x += kStep) {
      const float before = mean_[0].at<float>(y, x);
      if (before > 12 && before < 240) gains.push_back(grey.at<uint8_t>(y, x) / before);
    }
  }
  if (gains.size() < 16) return 1;
  const float gain = median(std::move(gains));
  if (std::abs(gain - 1) < 0.015F) return 1;
  mean_[0] = cv::min(mean_[0] * gain, 255);
  round_means();
  return gain;
}

void Background::shift(cv::Point by, const Planes& now) {
  const auto move = [](cv::Mat& plane, cv::Point2f offset, const cv::Mat& fresh) {
    cv::Mat moved;
    fresh.convertTo(moved, plane.type());
    cv::warpAffine(plane, moved, cv::Matx23f(1, 0, offset.x, 0, 1, offset.y), plane.size(), cv::INTER_NEAREST,
                   cv::BORDER_TRANSPARENT);
    plane = moved;
  };
  move(mean_[0], by, now[0]);
  move(variance_, by, variance_);
  // Colour, at half the size, goes by whole pixels too; what that leaves over is made up on the next shift.
  odd_shift_ += by;
  const cv::Point half(odd_shift_.x / 2, odd_shift_.y / 2);
  odd_shift_ -= 2 * half;
  for (size_t i = 1; i < mean_.size(); ++i) move(mean_[i], half, now[i]);
  round_means();
}

Background::Difference Background::compare(const Planes& now, float threshold) {
  distance_ = distance_outside(now[0], rounded_[0]);
  cv::Mat deviation;
  cv::sqrt(variance_, deviation);
  deviation.convertTo(limit_, CV_8U, kDeviations);
  limit_ = cv::max(limit_, threshold);

  cv::Mat colour_limit;
  stretched(limit_, now[1]).convertTo(colour_limit, CV_8U, kColourThresholdShare);
  const cv::Mat colour = cv::max(colour_distance(now[1], rounded_[1]), colour_distance(now[2], rounded_[2]));
  // In the dark, colour can be far noisier than brightness.
  const cv::Mat recoloured = stretched(colour > cv::max(colour_limit, 4.0 * typical_value(colour)), now[0]);

  cv::Mat darkest;
  rounded_[0].convertTo(darkest, CV_8U, kDarkestShadow);
  const cv::Mat relit = distance_ > limit_;
  differs_ = relit | recoloured;
  return {differs_, recoloured | (relit & ((now[0] > rounded_[0]) | (now[0] < darkest)))};
}

void Background::learn(const Planes& now, const cv::Mat& changed, const std::vector<cv::Rect>& occupied,
                       double seconds) {
  cv::Mat free(now[0].size(), CV_8U, cv::Scalar(255));
  for (const cv::Rect& area : occupied) free(area) = 0;

  // Clipped, so that one unnoticed passer-by does not blind the pixel, while a branch that keeps returning does.
  cv::Mat clipped;
  limit_.convertTo(clipped, CV_8U, 1.5);
  cv::Mat(cv::min(distance_, clipped)).convertTo(clipped, CV_32F);
  cv::accumulateWeighted(clipped.mul(clipped), variance_, std::min(seconds / kVarianceSeconds, 0.1), free);

  settled_ = (settled_ + std::max(cvRound(seconds * 10), 1)) & differs_ & ~changed & free;
  const cv::Mat taken_over = settled_ >= kSettledTenths;
  const bool takes_over = cv::countNonZero(taken_over) > 0;
  if (takes_over) variance_.setTo(0, taken_over);
  for (size_t i = 0; i < mean_.size(); ++i) {
    cv::accumulateWeighted(now[i], mean_[i], std::min(seconds / kMeanSeconds, 0.2),
                           i == 0 ? free : stretched(free, now[i]));
    if (takes_over) cv::accumulateWeighted(now[i], mean_[i], 1, i == 0 ? taken_over : stretched(taken_over, now[i]));
  }
  round_means();
}

Background::Patch Background::absorb(const cv::Rect& area, const Planes& now) {
  Patch under;
  for (size_t i = 0; i < mean_.size() && !area.empty(); ++i) {
    const cv::Rect part = i == 0 ? area : halved(area, mean_[i]);
    if (part.empty()) continue;
    under[i] = mean_[i](part).clone();
    now[i](part).convertTo(mean_[i](part), CV_32F);
  }
  return under;
}

void Background::restore(const Patch& patch, cv::Point corner) {
  for (size_t i = 0; i < mean_.size(); ++i) {
    const cv::Rect place(i == 0 ? corner : cv::Point(corner.x / 2, corner.y / 2), patch[i].size());
    const cv::Rect inside = place & cv::Rect({}, mean_[i].size());
    if (!inside.empty()) patch[i](inside - place.tl()).copyTo(mean_[i](inside));
  }
}

}  // namespace stillwatch::locate
