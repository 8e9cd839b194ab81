#include "stillwatch/events/places.h"

#include <cmath>

namespace stillwatch::events {
namespace {

/// A segment in pixels, and a point's place relative to it.
struct Projection {
  Projection(Point from, Point to, const FootPoint& foot) {
    const auto [width, height] = foot.frame;
    const Point span{(to.x - from.x) * width, (to.y - from.y) * height};
    const Point offset{foot.point.x - from.x * width, foot.point.y - from.y * height};
    length = std::max(std::hypot(span.x, span.y), 1e-3F);
    along = (offset.x * span.x + offset.y * span.y) / (length * length);
    across = (offset.x * span.y - offset.y * span.x) / length;
  }
  float distance() const { return std::hypot(across, (along - std::clamp(along, 0.0F, 1.0F)) * length); }

  float length;
  float along;
  float across;
};

}  // namespace

FootPoint::FootPoint(const Box& box, Size frame_size)
    : frame(frame_size),
      point{box.centre().x, std::min(box.bottom(), frame.height - 0.5F)},
      margin(std::clamp(0.3F * std::min(box.width, box.height), 0.01F * frame.height, 0.06F * frame.height)) {}

bool FootPoint::is_clear_of(const Region& region) const {
  const std::vector<Point>& corners = region.corners;
  for (size_t i = 0; i < corners.size(); ++i) {
    if (Projection(corners[i], corners[(i + 1) % corners.size()], *this).distance() < margin) return false;
  }
  return !is_in(region);
}

std::optional<int> CrossingDetector::step(const Line& line, const FootPoint& foot) {
  const Projection place(line.from, line.to, foot);
  const bool reversed = line.is_upright() ? line.to.y < line.from.y : line.to.x > line.from.x;
  const Offset now{reversed ? -place.across : place.across, place.along};
  const bool positive = now.across > 0;
  if (!previous_) {
    settled_positive_ = positive;
  } else if (positive != (previous_->across > 0)) {
    const float along = std::lerp(previous_->along, now.along, previous_->across / (previous_->across - now.across));
    went_through_ = along >= 0 && along <= 1;
  }
  previous_ = now;
  if (positive == settled_positive_ || std::abs(now.across) < foot.margin) return std::nullopt;
  settled_positive_ = positive;
  return went_through_ ? std::optional(positive ? 0 : 1) : std::nullopt;
}

void CrossingDetector::resume(const Line& line, const FootPoint& foot, bool side) {
  step(line, foot);
  if (std::abs(previous_->across) >= foot.margin) return;  // The line may have been moved meanwhile.
  went_through_ = previous_->along >= 0 && previous_->along <= 1;
  settled_positive_ = side;
}

}  // namespace stillwatch::events
