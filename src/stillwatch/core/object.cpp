#include "stillwatch/core/object.h"

#include <algorithm>

namespace stillwatch {

std::vector<Object> suppress_overlaps(std::vector<Object> objects, float max_iou) {
  std::ranges::stable_sort(objects, std::greater{}, &Object::score);
  std::vector<Object> kept;
  for (Object& object : objects) {
    const auto covers = [&](const Object& better) { return iou(better.box, object.box) > max_iou; };
    if (std::ranges::none_of(kept, covers)) kept.push_back(std::move(object));
  }
  return kept;
}

}  // namespace stillwatch
