#include "stillwatch/discover/outline.h"

#include <array>
#include <cmath>
#include <numbers>
#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/discover/silhouette.h"

namespace stillwatch::discover {
namespace {

constexpr int kHues = 7;
constexpr int kShades = 2;
constexpr int kRings = 6;
constexpr int kCirclesInRing = 3;
constexpr int kAngles = 64;
constexpr int kHarmonics = 9;
static_assert(kOutlineLength == kHues * kHues * kShades + 2 * kRings * kHarmonics + 1);

/// Markings blur with distance, so they count for less than shape.
constexpr float kMarkingsWeight = 0.4F;
/// Added to a pixel's sum before dividing by it, so that the noise in black has no hue.
constexpr float kDark = 45;

/// How much `value` belongs to each of N bins between -limit and limit. They overlap, so that no edge is sharp.
template <int N>
std::array<float, N> soft_bins(float value, float limit) {
  const float step = 2 * limit / (N - 1);
  std::array<float, N> weights{};
  for (int bin = 0; bin < N; ++bin) {
    const float gap = (value + limit - bin * step) / (0.65F * step);
    weights[bin] = std::exp(-0.5F * gap * gap);
  }
  return weights;
}

/// A histogram of two colour ratios, which light leaves alone, and coarsely of brightness against the ground's.
void add_colours(const cv::Mat& cutout, const cv::Mat& inside, float ground_brightness, std::vector<float>& outline) {
  std::array<float, kHues * kHues * kShades> bins{};
  const int step = std::max(1, static_cast<int>(std::sqrt(cv::countNonZero(inside) / 250.0)));
  for (int y = 0; y < cutout.rows; y += step) {
    for (int x = 0; x < cutout.cols; x += step) {
      if (inside.at<uint8_t>(y, x) == 0) continue;
      const cv::Vec3f rgb = cutout.at<cv::Vec3b>(y, x);
      const float sum = rgb[0] + rgb[1] + rgb[2] + kDark;
      const auto reds = soft_bins<kHues>((rgb[0] - rgb[1]) / sum, 0.5F);
      const auto yellows = soft_bins<kHues>(((rgb[0] + rgb[1]) / 2 - rgb[2]) / sum, 0.5F);
      const auto shades = soft_bins<kShades>(std::log(sum / (3 * ground_brightness + kDark)), 0.9F);
      float* bin = bins.data();
      for (const float shade : shades) {
        for (const float red : reds) {
          for (const float yellow : yellows) *bin++ += shade * red * yellow;
        }
      }
    }
  }
  const float total = std::max(static_cast<float>(cv::sum(bins)[0]), 1e-6F);
  for (const float bin : bins) outline.push_back(std::sqrt(bin / total));
}

/// Circles about a silhouette's centre of mass, out to twice its radius of gyration: a row of points to a circle.
cv::Mat circles_around(const cv::Mat& mask) {
  const cv::Moments moments = cv::moments(mask, true);
  const cv::Point2d centre(moments.m10 / moments.m00, moments.m01 / moments.m00);
  const double reach = 2 * std::sqrt((moments.mu20 + moments.mu02) / moments.m00);
  cv::Mat_<cv::Point2f> points(kRings * kCirclesInRing, kAngles);
  for (int x = 0; x < points.cols; ++x) {
    const double angle = 2 * std::numbers::pi * x / kAngles;
    const cv::Point2d step = cv::Point2d(std::cos(angle), std::sin(angle)) * (reach / points.rows);
    for (int y = 0; y < points.rows; ++y) points(y, x) = centre + step * (y + 0.5);
  }
  return points;
}

/// Circular harmonics: the Fourier magnitudes of `values` around each ring. Rotation changes only the phases.
void add_harmonics(const cv::Mat& values, const cv::Mat& circles, float weight, std::vector<float>& outline) {
  cv::Mat rings;
  cv::remap(values, rings, circles, cv::noArray(), cv::INTER_LINEAR);
  cv::resize(rings, rings, {kAngles, kRings}, 0, 0, cv::INTER_AREA);
  cv::Mat spectra;
  cv::dft(rings, spectra, cv::DFT_ROWS | cv::DFT_SCALE | cv::DFT_COMPLEX_OUTPUT);
  for (int ring = 0; ring < kRings; ++ring) {
    const float by_area = weight * std::sqrt((2 * ring + 1.0F) / kRings);
    const auto* spectrum = spectra.ptr<cv::Vec2f>(ring);
    outline.push_back(by_area * spectrum[0][0]);
    for (int k = 1; k < kHarmonics; ++k) outline.push_back(by_area * std::sqrt(2 * spectrum[k].dot(spectrum[k])));
  }
}

}  // namespace

std::vector<float> outline_of(const Cutout& cutout) {
  const auto [mask, ground_brightness, traced] = silhouette_of(cutout);
  // The rim is mixed with the ground.
  cv::Mat inside;
  cv::erode(mask, inside, cv::getStructuringElement(cv::MORPH_RECT, {5, 5}));
  if (4 * cv::countNonZero(inside) < cv::countNonZero(mask)) inside = mask;

  std::vector<float> outline;
  outline.reserve(kOutlineLength);
  add_colours(cutout.pixels, inside, ground_brightness, outline);

  const cv::Mat circles = circles_around(mask);
  cv::Mat values;
  mask.convertTo(values, CV_32F);
  add_harmonics(values, circles, 1, outline);

  cv::Mat grey;
  cv::cvtColor(cutout.pixels, grey, cv::COLOR_RGB2GRAY);
  const double mean = cv::mean(grey, inside)[0];
  grey.convertTo(values, CV_32F, 1 / (mean + kDark / 2), -mean / (mean + kDark / 2));
  values.setTo(0, inside == 0);
  add_harmonics(values, circles, kMarkingsWeight, outline);
  outline.push_back(traced ? 0 : 0.15F);
  return outline;
}

}  // namespace stillwatch::discover
