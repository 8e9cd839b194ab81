#include "stillwatch/locate/selection.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"

namespace stillwatch::locate {

config::Fields Selection::fields() {
  using config::Range;
  using enum config::Scope;
  return {
      {.name = "classes", .value = &classes, .help = "Only these labels, such as person,car,unnamed", .scope = camera},
      {"mask", &masks, "Ignore LEFT,TOP,WIDTH,HEIGHT or the polygon X,Y,X,Y,X,Y..., in fractions of the frame"},
      {.name = "min_size",
       .value = &min_size,
       .help = "Pixels that a box's longer side must reach",
       .range = Range::from(0),
       .scope = camera},
      {.name = "confidence",
       .value = &confidence,
       .help = "The detector's threshold [its family's usual one]",
       .range = Range::from(0, 1),
       .scope = camera},
  };
}

void Selection::check(const detect::Detector* detector, const std::vector<std::string>& names) const {
  config::check(*this);
  std::vector<std::string> known = {std::string(kUnnamed)};
  known.append_range(names);
  if (detector != nullptr) known.append_range(detector->labels());
  for (const std::string& name : classes) {
    require(std::ranges::contains(known, name), "there is no class \"{}\"; there are: {}", name, join(known, ", "));
  }
}

bool Selection::wants(const Object& object, Size frame) const {
  return (classes.empty() ||
          std::ranges::any_of(classes, [&](const std::string& kind) { return object.is_a(kind); })) &&
         std::max(object.box.width, object.box.height) >= min_size && !any_contains(masks, object.box.centre(), frame);
}

}  // namespace stillwatch::locate
