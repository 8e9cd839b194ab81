#include "stillwatch/track/motion/blobs.h"

#include <opencv2/core.hpp>
#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

namespace stillwatch::track {
namespace {

constexpr int kLeastPixels = 16;
/// With less of it solid, a component is either a shadow or an object as dark as one.
constexpr float kSolidShare = 0.3F;
constexpr int kLeastDetail = 4;
/// The texture similarity above which a component is only a change of light, and the lower one for a component as dark
/// as shade.
constexpr float kShowsThrough = 0.42F;
constexpr float kShowsThroughShade = 0.3F;
constexpr float kGhostEdge = 0.6F;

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

/// How sharp the edges of an image are along an outline.
int edge_strength(const cv::Mat& pixels, const std::vector<cv::Point>& outline) {
  int sum = 0;
  for (const cv::Point& p : outline) {
    const auto at = [&](int dx, int dy) {
      return pixels.at<uint8_t>(std::clamp(p.y + dy, 0, pixels.rows - 1), std::clamp(p.x + dx, 0, pixels.cols - 1));
    };
    sum += std::abs(at(2, 0) - at(-2, 0)) + std::abs(at(0, 2) - at(0, -2));
  }
  return sum;
}

}  // namespace

std::vector<Box> find_blobs(const Motion& motion, const cv::Mat& background, const std::vector<Box>& explained) {
  cv::Mat mask;
  cv::morphologyEx(motion.foreground, mask, cv::MORPH_CLOSE, cv::Mat());
  for (const Box& box : explained) mask(image::rect_of(box, motion.size())) = 0;
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(mask, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);

  std::vector<Box> blobs;
  for (const std::vector<cv::Point>& outline : outlines) {
    const cv::Rect area = cv::boundingRect(outline);
    if (area.area() < kLeastPixels) continue;
    cv::Mat piece = cv::Mat::zeros(area.size(), CV_8U);
    cv::fillPoly(piece, outline, 255, cv::LINE_8, 0, -area.tl());
    piece &= mask(area);
    const int pixels = cv::countNonZero(piece);
    if (pixels < kLeastPixels) continue;
    // A ghost: the outline of an object that has left is in the background, and not in the picture.
    if (edge_strength(motion.grey(), outline) < kGhostEdge * edge_strength(background, outline)) continue;
    const cv::Mat solid = piece & motion.solid(area);
    const bool has_body = cv::countNonZero(solid) >= kSolidShare * pixels;
    if (texture_similarity(motion.grey()(area), background(area), piece) >
        (has_body ? kShowsThrough : kShowsThroughShade))
      continue;
    // The blur against noise has spread it.
    const Box box = image::box_of(has_body ? cv::boundingRect(solid) + area.tl() : area);
    blobs.push_back(std::min(box.width, box.height) > 3 ? box.grown(-0.5F, -0.5F) : box);
  }
  return blobs;
}

}  // namespace stillwatch::track
