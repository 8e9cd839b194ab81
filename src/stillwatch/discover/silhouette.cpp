#include "stillwatch/discover/silhouette.h"

#include <cmath>
#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/core/quantile.h"

namespace stillwatch::discover {
namespace {

/// Pixels of the cut-out: how far an object may stick out of its box, and how much ground is looked at.
constexpr float kSlack = 4;
constexpr float kGroundWidth = 21;
/// What compression and the sensor add to the ground's own variation, in Y, Cr and Cb.
const cv::Vec3f kNoise(3, 2, 2);
/// In deviations of the ground.
constexpr float kLeastContrast = 3;
constexpr float kEnoughContrast = 9;
constexpr double kLeastFill = 0.12;

struct Ground {
  cv::Vec3f colour;
  cv::Vec3f deviation;
};

/// By medians, so that a painted line or a neighbour does not count.
Ground ground_between(const cv::Mat& pixels, const cv::Rect& inner, const cv::Rect& outer) {
  Ground ground;
  for (int channel = 0; channel < 3; ++channel) {
    std::vector<float> values;
    for (int y = outer.y; y < outer.br().y; y += 4) {
      for (int x = outer.x; x < outer.br().x; x += 4) {
        if (!inner.contains(cv::Point(x, y))) values.push_back(pixels.at<cv::Vec3b>(y, x)[channel]);
      }
    }
    ground.colour[channel] = median(values);
    for (float& value : values) value = std::abs(value - ground.colour[channel]);
    ground.deviation[channel] = 1.5F * median(values) + kNoise[channel];
  }
  return ground;
}

/// 1 where the pixels are unlike the ground. For a vivid object the threshold is higher, or its blur would fatten it.
cv::Mat unlike(const cv::Mat& pixels, const Ground& ground) {
  cv::Mat_<float> squares(pixels.size());
  std::vector<float> sample;
  const cv::Vec3f scale(1 / ground.deviation[0], 1 / ground.deviation[1], 1 / ground.deviation[2]);
  for (int y = 0; y < pixels.rows; ++y) {
    for (int x = 0; x < pixels.cols; ++x) {
      const cv::Vec3f difference = (cv::Vec3f(pixels.at<cv::Vec3b>(y, x)) - ground.colour).mul(scale);
      squares(y, x) = difference.dot(difference);
      if (x % 4 == 0 && y % 4 == 0) sample.push_back(squares(y, x));
    }
  }
  const float threshold = std::clamp(0.35F * std::sqrt(quantile(sample, 0.8F)), kLeastContrast, kEnoughContrast);
  return (squares > threshold * threshold) & 1;
}

/// Removes the marks on the ground: what is thinner than they are, and small islands.
void clean(cv::Mat& mask) {
  cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, cv::getStructuringElement(cv::MORPH_RECT, {3, 3}));
  cv::morphologyEx(mask, mask, cv::MORPH_OPEN, cv::getStructuringElement(cv::MORPH_ELLIPSE, {5, 5}));
  std::vector<std::vector<cv::Point>> islands;
  cv::findContours(mask, islands, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  const double least_area = 0.06 * cv::countNonZero(mask);
  std::erase_if(islands, [&](const auto& island) { return cv::contourArea(island) >= least_area; });
  if (!islands.empty()) cv::drawContours(mask, islands, -1, 0, cv::FILLED);
}

}  // namespace

Silhouette silhouette_of(const Cutout& cutout) {
  const Size size = image::size_of(cutout.pixels);
  const Box place = box_in_cutout(cutout.box);
  const cv::Rect inner = image::rect_of(place.grown(kSlack, kSlack), size);
  const cv::Rect outer = image::rect_of(place.grown(kGroundWidth, kGroundWidth), size);
  cv::Mat mask = cv::Mat::zeros(cutout.pixels.size(), CV_8U);
  const auto finds_object = [&](const cv::Mat& values, const Ground& ground) {
    unlike(values(inner), ground).copyTo(mask(inner));
    clean(mask);
    return cv::countNonZero(mask) > kLeastFill * place.area();
  };

  cv::Mat pixels;
  cv::cvtColor(cutout.pixels, pixels, cv::COLOR_RGB2YCrCb);
  const Ground around = ground_between(pixels, inner, outer);
  Silhouette silhouette{mask, around.colour[0]};
  if (!cutout.ground.empty()) {
    cv::Mat change;
    cv::cvtColor(cutout.ground, change, cv::COLOR_RGB2YCrCb);
    cv::addWeighted(pixels, 1, change, -1, 128, change);
    if (finds_object(change, ground_between(change, inner, outer))) return silhouette;
  }
  if (finds_object(pixels, around)) return silhouette;
  silhouette.traced = false;
  mask = 0;
  const cv::Size2f axes(std::max(place.width, 3.0F), std::max(place.height, 3.0F));
  cv::ellipse(mask, cv::RotatedRect({place.centre().x, place.centre().y}, axes, 0), 1, cv::FILLED);
  return silhouette;
}

}  // namespace stillwatch::discover
