#include "stillwatch/track/motion/template_tracker.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/core/quantile.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::track {
namespace {

/// The size of every object in its crop.
constexpr float kObjectPixels = 20;
/// Around the object, for the flow's window.
constexpr int kMargin = 6;
constexpr int kLeastPoints = 10;
/// Differences are truncated at this, so that outliers do not outweigh the other pixels.
constexpr uint8_t kWorstDifference = 28;
/// The best position's cost over the mean cost, above which there is no match.
constexpr float kClearFit = 0.72F;

/// `window` of an image at `scale`, with the border repeated where it sticks out.
cv::Mat crop(const cv::Mat& pixels, cv::Point2f corner, cv::Size size, float scale) {
  const int fine = scale < 0.6F ? 2 : 1;  // Sampled twice as finely and halved, against aliasing.
  const float step = 1 / (scale * fine);
  const cv::Matx23f to_source(step, 0, corner.x + step / 2 - 0.5F, 0, step, corner.y + step / 2 - 0.5F);
  cv::Mat result;
  cv::warpAffine(pixels, result, to_source, size * fine, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  return image::resized(result, {size.width, size.height});
}

/// The pixels of the template's crop that show the object.
std::vector<cv::Point> object_points(const TemplateTracker::Request& request, cv::Size inner, float scale) {
  const Box& box = request.reference.box;
  const Box frame = Box::covering(image::size_of(request.reference.grey));
  const Point shift{request.expected.left - box.left, request.expected.top - box.top};
  std::vector<cv::Point> visible;
  std::vector<cv::Point> own;
  for (int y = 0; y < inner.height; ++y) {
    for (int x = y % 2; x < inner.width; x += 2) {
      const Point at{box.left + (x + 0.5F) / scale, box.top + (y + 0.5F) / scale};
      if (!frame.contains(at) || !frame.contains({at.x + shift.x, at.y + shift.y})) continue;
      if (std::ranges::any_of(request.hidden, [&](const Box& other) { return other.contains(at); })) continue;
      visible.emplace_back(x + kMargin, y + kMargin);
      if (!request.own_pixels.empty() && request.own_pixels.at<uint8_t>(cvFloor(at.y), cvFloor(at.x)) != 0) {
        own.push_back(visible.back());
      }
    }
  }
  if (std::ssize(visible) < inner.area() / 12) return {};
  return own.size() >= std::max<size_t>(kLeastPoints, visible.size() / 6) ? own : visible;
}

/// Where in `search` the points of `before` fit best, if anywhere does clearly.
std::optional<cv::Point> best_fit(const cv::Mat& before, const std::vector<cv::Point>& points, const cv::Mat& search,
                                  int reach) {
  cv::Mat_<uint16_t> costs(2 * reach + 1, 2 * reach + 1, uint16_t{0});
  for (const cv::Point& point : points) {
    const uint8_t value = before.at<uint8_t>(point);
    for (int y = 0; y < costs.rows; ++y) {
      const uint8_t* __restrict row = search.ptr(point.y + y) + point.x;
      uint16_t* __restrict cost = costs[y];
      for (int x = 0; x <= 2 * reach; ++x) {
        const uint8_t difference = std::max(row[x], value) - std::min(row[x], value);
        cost[x] += std::min(difference, kWorstDifference);
      }
    }
  }
  const auto mean = static_cast<float>(cv::mean(costs)[0]);
  cv::Point best;
  float least = std::numeric_limits<float>::max();
  for (int y = 0; y < costs.rows; ++y) {
    for (int x = 0; x < costs.cols; ++x) {
      // Of two places that fit alike, such as two people in the same coat, the expected one wins.
      const float offset = std::sqrt(static_cast<float>((x - reach) * (x - reach) + (y - reach) * (y - reach))) / reach;
      const float cost = costs(y, x) + 0.2F * mean * offset;
      if (cost < least) std::tie(least, best) = std::pair(cost, cv::Point(x, y));
    }
  }
  return costs(best) < kClearFit * mean ? std::optional(best) : std::nullopt;
}

struct Step {
  cv::Point2f shift;
  float growth = 1;
};

Step step_of(const flow::Field& field, const std::vector<cv::Point>& points) {
  const auto flow_at = [&](cv::Point p) {
    return cv::Point2f(field.u[field.index(p.x, p.y)], field.v[field.index(p.x, p.y)]);
  };
  std::vector<float> us;
  std::vector<float> vs;
  std::vector<float> growths = {1};
  for (size_t i = 0; i < points.size(); ++i) {
    us.push_back(flow_at(points[i]).x);
    vs.push_back(flow_at(points[i]).y);
    const cv::Point other = points[(i * 37 + points.size() / 2) % points.size()];
    const cv::Point2f apart = other - points[i];
    if (cv::norm(apart) < kObjectPixels / 3) continue;
    growths.push_back(static_cast<float>(cv::norm(apart + flow_at(other) - flow_at(points[i])) / cv::norm(apart)));
  }
  return {{median(us), median(vs)}, std::clamp(median(growths), 0.85F, 1.15F)};
}

}  // namespace

float correlation(const Template& reference, const cv::Mat& grey, const Box& box) {
  const float scale = std::min(kObjectPixels / std::sqrt(box.area()), 1.0F);
  const cv::Size size(std::max(cvRound(box.width * scale), 2), std::max(cvRound(box.height * scale), 2));
  const auto centred = [&](const cv::Mat& pixels, const Box& place) {
    cv::Mat values;
    crop(pixels, {place.left, place.top}, size, scale).convertTo(values, CV_32F);
    return cv::Mat(values - cv::mean(values));
  };
  const cv::Mat then = centred(reference.grey, reference.box);
  const cv::Mat now = centred(grey, box);
  const double noise = size.area();  // So that two plain patches are alike, not undefined.
  return static_cast<float>((then.dot(now) + noise) / std::sqrt((then.dot(then) + noise) * (now.dot(now) + noise)));
}

TemplateTracker::TemplateTracker()
    : flow_({.levels = 0, .winsize = 7, .iterations = 2, .poly_n = 3, .poly_sigma = 0.9}) {}

std::optional<Box> TemplateTracker::find(const Request& request, const Motion& now, ThreadPool& pool) {
  const Box& box = request.reference.box;
  const float scale =
      std::min({kObjectPixels / std::sqrt(box.area()), 4 * kObjectPixels / std::max(box.width, box.height), 2.0F});
  const cv::Size inner(cvCeil(box.width * scale), cvCeil(box.height * scale));
  const std::vector<cv::Point> points = object_points(request, inner, scale);
  if (points.size() < kLeastPoints) return std::nullopt;

  const int reach = cvCeil(request.reach * kObjectPixels);
  const cv::Size size = inner + cv::Size(2 * kMargin, 2 * kMargin);
  const cv::Mat before =
      crop(request.reference.grey, {box.left - kMargin / scale, box.top - kMargin / scale}, size, scale) *
      (now.exposure / request.reference.exposure);
  const Box start = Box::around(request.expected.centre(), box.width, box.height);
  const float border = (kMargin + reach) / scale;
  const cv::Mat search =
      crop(now.grey(), {start.left - border, start.top - border}, size + cv::Size(2 * reach, 2 * reach), scale);
  const std::optional<cv::Point> fit = best_fit(before, points, search, reach);
  if (!fit) return std::nullopt;

  const Step step =
      step_of(flow_.compute(flow::view_of(before), flow::view_of(search(cv::Rect(*fit, size))), pool), points);
  const Box moved = start.moved((fit->x - reach + step.shift.x) / scale, (fit->y - reach + step.shift.y) / scale);
  return Box::around(moved.centre(), box.width * step.growth, box.height * step.growth);
}

}  // namespace stillwatch::track
