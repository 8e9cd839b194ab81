#include "stillwatch/locate/selection.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"

namespace stillwatch::locate {

void Selection::check(const detect::Detector* detector, const std::vector<std::string>& names) const {
  require(!confidence || (*confidence >= 0 && *confidence <= 1), "--confidence must be from 0 to 1");
  require(min_size >= 0, "--min-size must be 0 or more");
  std::vector<std::string> known = {std::string(kUnnamed)};
  known.insert(known.end(), names.begin(), names.end());
  if (detector != nullptr) known.insert(known.end(), detector->labels().begin(), detector->labels().end());
  for (const std::string& name : classes) {
    require(std::ranges::count(known, name) > 0, "there is no class \"{}\"; there are: {}", name, join(known, ", "));
  }
}

bool Selection::wants(const Object& object, Size frame) const {
  return (classes.empty() || std::ranges::count(classes, object.label.value_or(std::string(kUnnamed))) > 0) &&
         std::max(object.box.width, object.box.height) >= min_size && !any_contains(masks, object.box.centre(), frame);
}

}  // namespace stillwatch::locate
