#include "stillwatch/distill/shapes.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "stillwatch/core/quantile.h"
#include "stillwatch/track/track.h"

namespace stillwatch::distill {
namespace {

constexpr int kZonesAcross = 10;
constexpr size_t kMostExamples = 512;
constexpr size_t kNeighbours = 20;
constexpr size_t kShapesPerZone = 3;
constexpr float kSameShape = 0.55F;
constexpr float kLeastCandidateForeground = 0.2F;
/// Candidates lie this share of their sides apart.
constexpr float kStep = 0.4F;
constexpr size_t kMostCandidates = 1000;

Box zone_at(int index) {
  constexpr float kSide = 1.0F / kZonesAcross;
  const std::div_t place = std::div(index, kZonesAcross);
  return {kSide * place.rem, kSide * place.quot, kSide, kSide};
}

void thin_evenly(std::vector<Box>& boxes, size_t most) {
  if (boxes.size() <= most) return;
  for (size_t i = 0; i < most; ++i) boxes[i] = boxes[i * boxes.size() / most];
  boxes.resize(most);
}

/// Size goes with the distance from the camera, and so, on level ground, with the height in the picture.
class Perspective {
 public:
  /// Fits a straight line, by least squares.
  explicit Perspective(const std::vector<Box>& examples) {
    const auto count = static_cast<float>(examples.size());
    for (const Box& box : examples) {
      mean_y_ += box.centre().y / count;
      mean_size_ += track::size_of(box) / count;
    }
    float covariance = 0;
    float variance = 1e-3F;  // Examples in one row say nothing of the others.
    for (const Box& box : examples) {
      covariance += (box.centre().y - mean_y_) * (track::size_of(box) - mean_size_) / count;
      variance += std::pow(box.centre().y - mean_y_, 2.0F) / count;
    }
    slope_ = std::max(covariance / variance, 0.0F);
  }

  /// How much larger the object in `box` would be at height `y`.
  float growth(const Box& box, float y) const { return std::clamp(size_at(y) / size_at(box.centre().y), 0.6F, 1.6F); }

 private:
  float size_at(float y) const { return std::max(mean_size_ + slope_ * (y - mean_y_), 0.2F * mean_size_); }

  float mean_y_ = 0;
  float mean_size_ = 0;
  float slope_ = 0;
};

/// The few shapes that stand for most of the examples nearest to a point, as they would look there.
std::vector<Box> shapes_near(Point point, std::vector<Box> examples, const Perspective& perspective) {
  std::ranges::stable_sort(examples, {}, [&](const Box& box) {
    return std::hypot(box.centre().x - point.x, 2 * (box.centre().y - point.y));
  });
  examples.resize(std::min(examples.size(), kNeighbours));
  for (Box& box : examples) {
    const float growth = perspective.growth(box, point.y);
    box = Box::around({}, growth * box.width, growth * box.height);
  }
  std::vector<Box> shapes;
  while (shapes.size() < kShapesPerZone && (shapes.empty() || examples.size() > 1)) {
    shapes.push_back(std::ranges::max(examples, {}, [&](const Box& box) {
      float total_iou = 0;
      for (const Box& other : examples) total_iou += iou(box, other);
      return total_iou;
    }));
    std::erase_if(examples, [&](const Box& box) { return iou(box, shapes.back()) > kSameShape; });
  }
  return shapes;
}

}  // namespace

Shapes::Shapes(std::vector<Box> examples) : examples_(std::move(examples)) {
  thin_evenly(examples_, kMostExamples);
  const Perspective perspective(examples_);
  for (int zone = 0; zone < kZonesAcross * kZonesAcross; ++zone)
    by_zone_.push_back(shapes_near(zone_at(zone).centre(), examples_, perspective));
  median_area_ = median(examples_ | std::views::transform(&Box::area) | std::ranges::to<std::vector>());
}

float Shapes::typical_size(Size frame) const { return std::sqrt(median_area_ * frame.area()); }

Box Shapes::usual_at(Point centre, Size frame) const {
  const auto zone = [](float share) { return std::clamp(static_cast<int>(share * kZonesAcross), 0, kZonesAcross - 1); };
  const Box& shape = by_zone_[zone(centre.y / frame.height) * kZonesAcross + zone(centre.x / frame.width)].front();
  return Box::around(centre, shape.width * frame.width, shape.height * frame.height);
}

std::vector<Box> Shapes::candidates(const Changes& changes, const Channels& channels) const {
  std::vector<Box> boxes;
  const auto cover = [&](const Box& area, const Box& shape) {
    const Point step{std::max(kStep * shape.width, 2.0F), std::max(kStep * shape.height, 2.0F)};
    for (int y = cvCeil(area.top / step.y); y * step.y < area.bottom(); ++y) {
      for (int x = cvCeil(area.left / step.x); x * step.x < area.right(); ++x) {
        const Box box = shape.moved(x * step.x, y * step.y);
        if (channels.foreground_share(box) > kLeastCandidateForeground) boxes.push_back(box);
      }
    }
  };
  for (const Patch& patch : changes.patches) {
    for (int zone = 0; zone < std::ssize(by_zone_); ++zone) {
      const Box area = intersection(zone_at(zone).rescaled({1, 1}, changes.size), image::box_of(patch.area));
      if (area.empty()) continue;
      for (const Box& shape : by_zone_[zone]) cover(area, shape.rescaled({1, 1}, changes.size));
    }
  }
  thin_evenly(boxes, kMostCandidates);
  return boxes;
}

}  // namespace stillwatch::distill
