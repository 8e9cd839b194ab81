#include "stillwatch/service/teaching/variety.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "stillwatch/scene/cutout.h"

namespace stillwatch::service {
namespace {

constexpr Size kSketch{16, 16};
constexpr double kFar = 1e6;
constexpr double kClearlyMore = 1.25;

/// The distance to the nearest of `others`, skipping the sketch itself.
double distance_to(std::span<const Sketch> others, const Sketch& sketch) {
  double nearest = kFar;
  for (const Sketch& other : others) {
    if (&other != &sketch) nearest = std::min(nearest, cv::norm(other.pixels, sketch.pixels));
  }
  return nearest;
}

}  // namespace

cv::Mat sketch_of(const cv::Mat& miniature, const Region& region) {
  return scene::Cutout(region, kSketch).rgb(*image::picture_of(miniature)).clone();
}

std::optional<size_t> displaced_by(const Sketch& fresh, std::span<const Sketch> waiting,
                                   std::span<const Sketch> labelled) {
  const auto worth = [&](const Sketch& sketch) { return distance_to(waiting, sketch) * (0.25 + sketch.doubt); };
  const auto least = std::ranges::min_element(waiting, {}, worth);
  if (least == waiting.end()) return std::nullopt;
  const double novelty = std::min(distance_to(waiting, fresh), distance_to(labelled, fresh));
  if (novelty * (0.25 + fresh.doubt) <= kClearlyMore * worth(*least)) return std::nullopt;
  return least - waiting.begin();
}

std::vector<size_t> varied_order(std::span<const Sketch> waiting, std::span<const Sketch> labelled) {
  std::vector<double> distances(waiting.size());
  std::ranges::transform(waiting, distances.begin(), [&](const Sketch& one) { return distance_to(labelled, one); });
  std::vector<size_t> order;
  while (order.size() < waiting.size()) {
    const size_t next = order.emplace_back(std::ranges::max_element(distances) - distances.begin());
    for (size_t i = 0; i < waiting.size(); ++i) {
      distances[i] = std::min(distances[i], cv::norm(waiting[i].pixels, waiting[next].pixels));
    }
    distances[next] = -1;
  }
  return order;
}

}  // namespace stillwatch::service
