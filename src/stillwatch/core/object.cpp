#include "stillwatch/core/object.h"

#include <algorithm>
#include <format>

#include "stillwatch/core/json.h"

namespace stillwatch {

std::string object_json(const Object& object) {
  const Box& box = object.box;
  return std::format(R"({{"box":[{:.1f},{:.1f},{:.1f},{:.1f}],"source":"{}","label":{},"score":{:.4f},"track":{}{}}})",
                     box.left, box.top, box.width, box.height, name_of(object.source),
                     object.label ? json_string(*object.label) : "null", object.score,
                     object.track ? std::to_string(*object.track) : "null",
                     object.detected_as ? R"(,"class":)" + json_string(*object.detected_as) : "");
}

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
