#include "stillwatch/track/motion/point_targets.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <optional>

namespace stillwatch::track {
namespace {

/// A spot lies within a square ring at this many pixels from its middle.
constexpr int kRing = 4;
/// Grey levels by which it outdoes all of that ring, when it is found. Half as many keep it.
constexpr int kContrast = 12;
/// Pixels that it may go from one look to the next, and that it must go in all.
constexpr int kReach = 2;
constexpr float kTravel = 3;
constexpr float kStraightness = 0.7F;
constexpr double kSearchSeconds = 0.95;
constexpr double kLeastSeconds = 1.5;
constexpr double kPatienceSeconds = 10;
/// Stars, snow or noise may give any number. With more changed pixels than this share, none is searched for.
constexpr size_t kMaxTargets = 32;
constexpr double kMaxChangedShare = 0.02;

bool has_room(const cv::Mat& grey, cv::Point at, int margin) {
  return cv::Rect(margin, margin, grey.cols - 2 * margin, grey.rows - 2 * margin).contains(at);
}

/// The centre of the spot whose peak is at a pixel, if there is one with that much contrast on a plain background.
std::optional<Point> spot_at(const cv::Mat& grey, cv::Point at, int sign, int contrast) {
  if (!has_room(grey, at, kRing)) return std::nullopt;
  const auto level = [&](int dx, int dy) { return sign * grey.at<uint8_t>(at.y + dy, at.x + dx); };
  int low = 255;
  int high = -255;
  for (int i = -kRing; i <= kRing; ++i) {
    const auto [least, most] = std::minmax({level(i, -kRing), level(i, kRing), level(-kRing, i), level(kRing, i)});
    low = std::min(low, least);
    high = std::max(high, most);
    if (level(0, 0) - high < std::max(contrast, (high - low) * contrast / kContrast)) return std::nullopt;
  }
  cv::Point3f moments;
  for (int dy = 1 - kRing; dy < kRing; ++dy) {
    for (int dx = 1 - kRing; dx < kRing; ++dx) moments += cv::Point3f(dx, dy, 1) * std::max(level(dx, dy) - high, 0);
  }
  return Point{at.x + 0.5F + moments.x / moments.z, at.y + 0.5F + moments.y / moments.z};
}

cv::Point pixel_of(Point place) { return {cvFloor(place.x), cvFloor(place.y)}; }
float distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

void follow(PointTarget& target, const cv::Mat& grey, double time) {
  const cv::Point last = pixel_of(target.place);
  if (!has_room(grey, last, kReach)) return;
  const cv::Rect around(last - cv::Point(kReach, kReach), cv::Size(2 * kReach + 1, 2 * kReach + 1));
  cv::Point darkest;
  cv::Point brightest;
  cv::minMaxLoc(grey(around), nullptr, nullptr, &darkest, &brightest);
  const std::optional<Point> place =
      spot_at(grey, around.tl() + (target.sign > 0 ? brightest : darkest), target.sign, kContrast / 2);
  if (!place) return;
  target.path += distance(target.place, *place);
  target.place = *place;
  target.seen_at = time;
  const float travel = distance(target.origin, *place);
  if (travel >= std::max(kTravel, kStraightness * target.path) && time - target.born_at >= kLeastSeconds)
    target.confirmed = true;
}

}  // namespace

Box PointTarget::box() const { return Box::around(place, 2 * kRing - 2, 2 * kRing - 2); }

void PointTargets::reset() {
  std::erase_if(targets_, [](const PointTarget& target) { return !target.confirmed; });
  earlier_ = {};
}

void PointTargets::look(const cv::Mat& grey, double time) {
  for (PointTarget& target : targets_) follow(target, grey, time);
  std::erase_if(targets_, [&](const PointTarget& target) {
    if (target.confirmed) return time - target.seen_at > kLeastSeconds;
    return target.seen_at != time || time - target.born_at > kPatienceSeconds;
  });
  if (earlier_.back().empty() || time >= searched_at_ + kSearchSeconds) search(grey, time);
}

void PointTargets::search(const cv::Mat& grey, double time) {
  searched_at_ = time;
  if (earlier_.back().empty()) earlier_.fill(grey);
  const cv::Mat before = earlier_.front();
  std::shift_left(earlier_.begin(), earlier_.end(), 1);
  earlier_.back() = grey;

  cv::Mat changed;
  cv::absdiff(grey, before, changed);
  changed = changed > kContrast;
  const int count = cv::countNonZero(changed);
  if (count == 0 || count > kMaxChangedShare * grey.rows * grey.cols) return;
  std::vector<cv::Point> pixels;
  cv::findNonZero(changed, pixels);
  for (const cv::Point& pixel : pixels) {
    const int sign = grey.at<uint8_t>(pixel) > before.at<uint8_t>(pixel) ? 1 : -1;
    const std::optional<Point> place = spot_at(grey, pixel, sign, kContrast);
    if (!place || targets_.size() >= kMaxTargets) continue;
    if (std::ranges::none_of(targets_,
                             [&](const PointTarget& other) { return distance(other.place, *place) < 2 * kRing; }))
      targets_.push_back({*place, sign, time, time, *place});
  }
}

}  // namespace stillwatch::track
