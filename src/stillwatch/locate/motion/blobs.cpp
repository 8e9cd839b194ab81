#include "stillwatch/locate/motion/blobs.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace stillwatch::locate {
namespace {

constexpr int kLeastPixels = 16;
/// With less of it solid, a piece is an object as dark as a shadow, or else nothing but one.
constexpr float kSolidShare = 0.3F;
constexpr float kShowsThrough = 0.75F;

/// The correlation of the picture's fine detail with the background's, inside a piece and away from its outline.
float texture_likeness(const cv::Mat& now, const cv::Mat& background, const cv::Mat& piece) {
  cv::Mat inside;
  cv::erode(piece, inside, cv::Mat(), {-1, -1}, 2, cv::BORDER_CONSTANT, 0);
  double both = 0;
  double ours = 0;
  double theirs = 0;
  const int step = 1 + piece.rows / 48;
  for (int y = 1; y + 1 < piece.rows; y += step) {
    for (int x = 1; x + 1 < piece.cols; x += step) {
      if (inside.at<uint8_t>(y, x) == 0) continue;
      const auto gradient = [&](const cv::Mat& pixels) {
        return cv::Point(pixels.at<uint8_t>(y, x + 1) - pixels.at<uint8_t>(y, x - 1),
                         pixels.at<uint8_t>(y + 1, x) - pixels.at<uint8_t>(y - 1, x));
      };
      both += gradient(now).dot(gradient(background));
      ours += gradient(now).dot(gradient(now));
      theirs += gradient(background).dot(gradient(background));
    }
  }
  constexpr double kTooPlainToTell = 200;
  return static_cast<float>(both / std::sqrt((ours + kTooPlainToTell) * (theirs + kTooPlainToTell)));
}

}  // namespace

std::vector<Box> find_blobs(const Motion& motion, const cv::Mat& background, const std::vector<Box>& explained) {
  cv::Mat mask;
  cv::morphologyEx(motion.foreground, mask, cv::MORPH_CLOSE, cv::Mat());
  for (const Box& box : explained) mask(image::rect_of(box, motion.size())) = 0;
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(mask, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);

  std::vector<Box> blobs;
  for (const std::vector<cv::Point>& outline : outlines) {
    const cv::Rect area = cv::boundingRect(outline);
    if (area.area() < kLeastPixels) continue;
    cv::Mat piece = cv::Mat::zeros(area.size(), CV_8U);
    cv::fillPoly(piece, outline, 255, cv::LINE_8, 0, -area.tl());
    piece &= mask(area);
    const int pixels = cv::countNonZero(piece);
    if (pixels < kLeastPixels || texture_likeness(motion.grey()(area), background(area), piece) > kShowsThrough)
      continue;
    const cv::Mat solid = piece & motion.solid(area);
    const bool has_body = cv::countNonZero(solid) >= kSolidShare * pixels;
    blobs.push_back(image::box_of(has_body ? cv::boundingRect(solid) + area.tl() : area));
  }
  return blobs;
}

}  // namespace stillwatch::locate
