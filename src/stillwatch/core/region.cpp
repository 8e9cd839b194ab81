#include "stillwatch/core/region.h"

#include "stillwatch/core/error.h"

namespace stillwatch {

Region Region::from_numbers(std::span<const float> numbers) {
  require(numbers.size() >= 4 && numbers.size() % 2 == 0,
          "a region is LEFT,TOP,WIDTH,HEIGHT or the X,Y of three or more corners, not {} numbers", numbers.size());
  for (const float number : numbers) {
    require(number >= 0 && number <= 1, "a region is given in fractions of the frame, from 0 to 1, not {}", number);
  }
  if (numbers.size() == 4) {
    const Box box{numbers[0], numbers[1], numbers[2], numbers[3]};
    return {{{box.left, box.top}, {box.right(), box.top}, {box.right(), box.bottom()}, {box.left, box.bottom()}}};
  }
  Region region;
  for (size_t i = 0; i < numbers.size(); i += 2) region.corners.push_back({numbers[i], numbers[i + 1]});
  return region;
}

bool Region::contains(Point pixel, Size frame) const {
  const Point p{pixel.x / frame.width, pixel.y / frame.height};
  bool inside = false;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Point a = corners[i];
    const Point b = corners[(i + 1) % corners.size()];
    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) * (b.x - a.x) / (b.y - a.y)) inside = !inside;
  }
  return inside;
}

}  // namespace stillwatch
