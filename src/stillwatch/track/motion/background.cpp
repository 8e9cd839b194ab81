#include "stillwatch/track/motion/background.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/core/quantile.h"
#include "stillwatch/track/motion/per_pixel.h"

namespace stillwatch::track {
namespace {

constexpr double kMeanSeconds = 6;
constexpr double kVarianceSeconds = 4;
constexpr int kSettledTenths = 6;
constexpr double kDeviations = 3;
/// Cameras smooth colour more than brightness, so its threshold is lower.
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

uint8_t distance_from_range(uint8_t value, uint8_t low, uint8_t high) {
  return std::max<uint8_t>(std::max(low, value) - value, value - std::min(high, value));
}

uint8_t mark(bool is_set) { return is_set ? 255 : 0; }

/// How far each pixel lies outside the range of its background's neighbours, so that half a pixel of tremor, or a
/// codec's ringing, makes no outline.
cv::Mat distance_outside(const cv::Mat& now, const cv::Mat& background) {
  static const cv::Mat cross = cv::getStructuringElement(cv::MORPH_CROSS, {3, 3});
  cv::Mat low;
  cv::Mat high;
  cv::erode(background, low, cross);
  cv::dilate(background, high, cross);
  return per_pixel([](auto... values) { return distance_from_range(values...); }, now, low, high);
}

/// Where the colour is neither the background's nor that of the background in shade, which is nearer to grey.
cv::Mat colour_distance(const cv::Mat& now, const cv::Mat& background) {
  cv::Mat shaded;
  background.convertTo(shaded, CV_8U, 0.6, 0.4 * 128);
  const auto distance = [](uint8_t value, uint8_t lit, uint8_t dim) {
    return distance_from_range(value, std::min(lit, dim), std::max(lit, dim));
  };
  return per_pixel(distance, now, background, shaded);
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
  cv::threshold(mean_[0] * gain, mean_[0], 255, 0, cv::THRESH_TRUNC);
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
  // The half-size colour planes move by whole pixels too; the remainder is carried to the next shift.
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
  const auto least = cv::saturate_cast<uint8_t>(threshold);
  limit_ = per_pixel([least](uint8_t limit) { return std::max(limit, least); }, limit_);

  cv::Mat colour_limit;
  stretched(limit_, now[1]).convertTo(colour_limit, CV_8U, kColourThresholdShare);
  const cv::Mat colour = per_pixel([](uint8_t blue, uint8_t red) { return std::max(blue, red); },
                                   colour_distance(now[1], rounded_[1]), colour_distance(now[2], rounded_[2]));
  // In the dark, colour can be far noisier than brightness.
  const auto noise = cv::saturate_cast<uint8_t>(4 * typical_value(colour));
  const auto stands_out = [noise](uint8_t distance, uint8_t limit) { return mark(distance > std::max(limit, noise)); };
  const cv::Mat recoloured = stretched(per_pixel(stands_out, colour, colour_limit), now[0]);

  cv::Mat darkest;
  rounded_[0].convertTo(darkest, CV_8U, kDarkestShadow);
  const auto differs = [](uint8_t distance, uint8_t limit, uint8_t other) { return mark(distance > limit) | other; };
  differs_ = per_pixel(differs, distance_, limit_, recoloured);
  const auto is_solid = [](uint8_t differing, uint8_t coloured, uint8_t value, uint8_t ground, uint8_t shade) {
    return coloured | (differing & (mark(value > ground) | mark(value < shade)));
  };
  return {differs_, per_pixel(is_solid, differs_, recoloured, now[0], rounded_[0], darkest)};
}

void Background::learn(const Planes& now, const cv::Mat& changed, const std::vector<cv::Rect>& occupied,
                       double seconds) {
  cv::Mat free(now[0].size(), CV_8U, cv::Scalar(255));
  for (const cv::Rect& area : occupied) free(area) = 0;

  const auto tenths = static_cast<uint8_t>(std::clamp(cvRound(seconds * 10), 1, kSettledTenths));
  const auto settle = [tenths](uint8_t so_far, uint8_t differs, uint8_t changes, uint8_t is_free) {
    return (std::min(so_far, uint8_t{kSettledTenths}) + tenths) & differs & ~changes & is_free;
  };
  settled_ = per_pixel(settle, settled_, differs_, changed, free);

  const auto variance_gain = static_cast<float>(std::min(seconds / kVarianceSeconds, 0.1));
  const auto learn_variance = [variance_gain](float variance, uint8_t distance, uint8_t limit, uint8_t is_free,
                                              uint8_t settled) {
    // Clipped, so that one untracked passer-by does not make the pixel insensitive, while a swaying branch does.
    const float clipped = std::min<float>(distance, 1.5F * limit);
    return (variance + (is_free & 1) * variance_gain * (clipped * clipped - variance)) * (settled < kSettledTenths);
  };
  update_per_pixel(variance_, learn_variance, distance_, limit_, free, settled_);

  const auto mean_gain = static_cast<float>(std::min(seconds / kMeanSeconds, 0.2));
  const auto learn_mean = [mean_gain](float mean, uint8_t value, uint8_t is_free, uint8_t settled) {
    return mean + std::max<float>((is_free & 1) * mean_gain, settled >= kSettledTenths) * (value - mean);
  };
  update_per_pixel(mean_[0], learn_mean, now[0], free, settled_);
  const cv::Mat half_free = stretched(free, now[1]);
  const cv::Mat half_settled = stretched(settled_, now[1]);
  for (size_t i = 1; i < mean_.size(); ++i) update_per_pixel(mean_[i], learn_mean, now[i], half_free, half_settled);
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

}  // namespace stillwatch::track
