#include "stillwatch/track/motion/blobs.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

namespace stillwatch::track {
namespace {

constexpr int kLeastPixels = 16;
/// With less of it solid, a component is either a shadow or an object as dark as one.
constexpr float kSolidShare = 0.3F;
constexpr int kLeastDetail = 4;
/// The texture similarity above which a component is only a change of light, and the lower ones for a component as dark
/// as shade and for the shade beside a body.
constexpr float kShowsThrough = 0.42F;
constexpr float kShowsThroughShade = 0.3F;
constexpr float kShowsThroughShadow = 0.24F;
constexpr int kLeastSideWithShadow = 16;
constexpr double kThinShare = 0.12;
constexpr float kGhostEdge = 0.6F;
constexpr double kStrongContrast = 60;

/// The mean cosine between the picture's gradients and the background's, inside a component and away from its outline:
/// about 0 on an object, and towards 1 where the ground is only lit differently.
float texture_similarity(const cv::Mat& now, const cv::Mat& background, const cv::Mat& piece) {
  cv::Mat inside;
  cv::erode(piece, inside, cv::Mat(), {-1, -1}, 2, cv::BORDER_CONSTANT, 0);
  double cosines = 0;
  int count = 0;
  const int step = 1 + piece.rows / 48;
  for (int y = 1; y + 1 < piece.rows; y += step) {
    for (int x = 1; x + 1 < piece.cols; x += step) {
      if (inside.at<uint8_t>(y, x) == 0) continue;
      const auto gradient = [&](const cv::Mat& pixels) {
        return cv::Point(pixels.at<uint8_t>(y, x + 1) - pixels.at<uint8_t>(y, x - 1),
                         pixels.at<uint8_t>(y + 1, x) - pixels.at<uint8_t>(y - 1, x));
      };
      const cv::Point ground = gradient(background);
      if (ground.dot(ground) < kLeastDetail * kLeastDetail) continue;
      cosines += gradient(now).dot(ground) / (cv::norm(ground) * std::max(cv::norm(gradient(now)), 1.0));
      ++count;
    }
  }
  constexpr int kTooFewToTell = 4;
  return static_cast<float>(cosines / (count + kTooFewToTell));
}

/// How sharp the edges of an image are along an outline, in brightness and colour.
int edge_strength(const Planes& planes, const std::vector<cv::Point>& outline) {
  int sum = 0;
  for (const cv::Mat& pixels : planes) {
    const int shrink = planes[0].cols / pixels.cols;
    for (const cv::Point& p : outline) {
      const auto at = [&](int dx, int dy) {
        return pixels.at<uint8_t>(std::clamp((p.y + dy) / shrink, 0, pixels.rows - 1),
                                  std::clamp((p.x + dx) / shrink, 0, pixels.cols - 1));
      };
      sum += std::abs(at(2, 0) - at(-2, 0)) + std::abs(at(0, 2) - at(0, -2));
    }
  }
  return sum;
}

/// The bounds of a mask, less the thin things that stick out of it, such as a streak of rain.
cv::Rect bounds_of_bulk(const cv::Mat& mask) {
  const auto extent = [&](int dimension) {
    cv::Mat sums;
    cv::reduce(mask, sums, dimension, cv::REDUCE_SUM, CV_32S);
    return cv::boundingRect(sums > kThinShare * cv::norm(sums, cv::NORM_INF));
  };
  const cv::Rect across = extent(0);
  const cv::Rect down = extent(1);
  return {across.x, down.y, across.width, down.height};
}

}  // namespace

std::vector<Blob> find_blobs(const Motion& motion, const Planes& background, const std::vector<Box>& explained) {
  cv::Mat mask;
  cv::morphologyEx(motion.foreground, mask, cv::MORPH_CLOSE, cv::Mat());
  for (const Box& box : explained) mask(image::rect_of(box, motion.size())) = 0;
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(mask, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);

  std::vector<Blob> blobs;
  for (const std::vector<cv::Point>& outline : outlines) {
    const cv::Rect area = cv::boundingRect(outline);
    if (area.area() < kLeastPixels) continue;
    cv::Mat piece = cv::Mat::zeros(area.size(), CV_8U);
    cv::fillPoly(piece, outline, 255, cv::LINE_8, 0, -area.tl());
    piece &= mask(area);
    const int pixels = cv::countNonZero(piece);
    if (pixels < kLeastPixels) continue;
    // A ghost: the outline of an object that has left is in the background, and not in the picture.
    const float edge =
        static_cast<float>(edge_strength(motion.planes, outline)) / std::max(edge_strength(background, outline), 1);
    if (edge < kGhostEdge) continue;
    const auto shows_through = [&](const cv::Mat& part, float limit) {
      return texture_similarity(motion.grey()(area), background[0](area), part) > limit;
    };
    const cv::Mat solid = piece & motion.solid(area);
    const float solid_share = static_cast<float>(cv::countNonZero(solid)) / pixels;
    // A long shadow is most of its component, so a body is judged by itself.
    const bool has_body =
        solid_share >= kSolidShare || (solid_share >= kSolidShare / 3 && shows_through(piece & ~solid, kShowsThrough));
    if (has_body ? shows_through(solid_share > 0.5F ? piece : solid, kShowsThrough)
                 : shows_through(piece, kShowsThroughShade))
      continue;
    // In a small one, the blurred rim would be taken for shadow.
    const bool has_shadow = has_body && std::min(area.width, area.height) > kLeastSideWithShadow &&
                            shows_through(piece & ~solid, kShowsThroughShadow);
    const Box box = image::box_of(bounds_of_bulk(has_shadow ? solid : piece) + area.tl());
    // The blur against noise spreads a strong outline, and sinks the rim of a faint one under the threshold.
    const bool is_faint =
        cv::norm(motion.grey()(area), background[0](area), cv::NORM_L1, piece) < kStrongContrast * pixels;
    const float rim = is_faint || std::min(box.width, box.height) <= 3 ? 0.5F : -0.5F;
    blobs.push_back({box.grown(rim, rim), edge});
  }
  std::ranges::stable_sort(blobs, std::greater{}, [](const Blob& blob) { return blob.box.area(); });
  return blobs;
}

}  // namespace stillwatch::track
