#include "stillwatch/distill/changes.h"

#include <algorithm>
#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

namespace stillwatch::distill {
namespace {

constexpr int kCell = 4;
/// The size at which the channels show an object well.
constexpr float kObjectPixels = 28;
constexpr int kMostPixels = 640 * 360;

/// Rectangles, none overlapping, that hold the foreground with a margin.
std::vector<cv::Rect> areas_around(const cv::Mat& foreground, float object_size) {
  const cv::Size grid(foreground.cols / kCell, foreground.rows / kCell);
  cv::Mat cells;
  cv::resize(foreground(cv::Rect({}, grid * kCell)), cells, grid, 0, 0, cv::INTER_AREA);
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(cells > 48, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);

  const int margin = kCell * std::clamp(cvRound(0.25F * object_size / kCell), 1, 4);
  std::vector<cv::Rect> areas;
  for (const auto& outline : outlines) {
    const cv::Rect around = cv::boundingRect(outline);
    cv::Rect area(around.tl() * kCell - cv::Point(margin, margin), around.br() * kCell + cv::Point(margin, margin));
    area &= cv::Rect({}, foreground.size());
    const auto overlaps = [&](const cv::Rect& other) { return !(other & area).empty(); };
    for (auto other = std::ranges::find_if(areas, overlaps); other != areas.end();
         other = std::ranges::find_if(areas, overlaps)) {
      area |= *other;
      areas.erase(other);
    }
    areas.push_back(area);
  }
  return areas;
}

cv::Mat zoomed_grey(const image::Picture& picture, Size working, const cv::Rect& area, int zoom) {
  const cv::Rect source = image::rect_of(image::box_of(area).rescaled(working, picture.size()), picture.size());
  cv::Mat grey;
  if (source.empty()) return cv::Mat::zeros(area.size() * zoom, CV_8U);
  cv::cvtColor(picture.rgb_part(source, {area.width * zoom, area.height * zoom}), grey, cv::COLOR_RGB2GRAY);
  cv::GaussianBlur(grey, grey, {3, 3}, 0);  // As the working image is.
  return grey;
}

}  // namespace

size_t Changes::bytes() const {
  size_t sum = 0;
  for (const Patch& patch : patches) sum += patch.grey.total() + patch.difference.total() + patch.marks.total();
  return sum;
}

Changes changes_in(const track::Motion& motion, const cv::Mat& background, const image::Picture& picture,
                   float object_size) {
  Changes changes{motion.size()};
  const std::vector<cv::Rect> areas = areas_around(motion.foreground, object_size);
  int pixels = 0;
  for (const cv::Rect& area : areas) pixels += area.area();
  int zoom = std::clamp(cvCeil(kObjectPixels / std::max(object_size, 1.0F)), 1, Patch::kMaxZoom);
  while (zoom > 1 && pixels * zoom * zoom > kMostPixels) --zoom;

  for (const cv::Rect& area : areas) {
    Patch& patch = changes.patches.emplace_back(Patch{area});
    patch.grey = zoom == 1 ? motion.grey()(area).clone() : zoomed_grey(picture, changes.size, area, zoom);
    cv::addWeighted(motion.grey()(area), 1, background(area), -1, 128, patch.difference);
    patch.marks = (motion.foreground(area) & +Patch::foreground) | (motion.solid(area) & +Patch::solid) |
                  (motion.changed(area) & +Patch::changed);
  }
  return changes;
}

}  // namespace stillwatch::distill
