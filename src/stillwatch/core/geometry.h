#pragma once

#include <algorithm>

namespace stillwatch {

struct Size {
  int width = 0;
  int height = 0;

  int area() const { return width * height; }
  bool operator==(const Size&) const = default;
};

struct Point {
  float x = 0;
  float y = 0;

  bool operator==(const Point&) const = default;
};

/// An upright rectangle. Pixel (0, 0) covers the square from (0, 0) to (1, 1).
struct Box {
  float left = 0;
  float top = 0;
  float width = 0;
  float height = 0;

  static Box from_corners(float x0, float y0, float x1, float y1) {
    return {x0, y0, std::max(x1 - x0, 0.0F), std::max(y1 - y0, 0.0F)};
  }
  static Box around(Point centre, float w, float h) { return {centre.x - w / 2, centre.y - h / 2, w, h}; }
  static Box covering(Size size) { return {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)}; }

  float right() const { return left + width; }
  float bottom() const { return top + height; }
  float area() const { return width * height; }
  bool empty() const { return !(width > 0 && height > 0); }
  Point centre() const { return {left + width / 2, top + height / 2}; }
  bool contains(Point p) const { return p.x >= left && p.x < right() && p.y >= top && p.y < bottom(); }

  Box moved(float dx, float dy) const { return {left + dx, top + dy, width, height}; }
  Box grown(float dx, float dy) const { return {left - dx, top - dy, width + 2 * dx, height + 2 * dy}; }
  Box scaled(float sx, float sy) const { return {left * sx, top * sy, width * sx, height * sy}; }
  /// The same part of a picture after the picture is resized.
  Box rescaled(Size from, Size to) const {
    return scaled(static_cast<float>(to.width) / from.width, static_cast<float>(to.height) / from.height);
  }
  bool operator==(const Box&) const = default;
};

inline Box intersection(const Box& a, const Box& b) {
  return Box::from_corners(std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right(), b.right()),
                           std::min(a.bottom(), b.bottom()));
}

/// The smallest box that holds both.
inline Box hull(const Box& a, const Box& b) {
  return Box::from_corners(std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right(), b.right()),
                           std::max(a.bottom(), b.bottom()));
}

inline float iou(const Box& a, const Box& b) {
  const float shared = intersection(a, b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

/// The share of `part` that lies inside `whole`.
inline float share_inside(const Box& part, const Box& whole) {
  const float shared = intersection(part, whole).area();
  return shared > 0 ? shared / part.area() : 0;
}

}  // namespace stillwatch
