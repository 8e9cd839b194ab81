#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/region.h"
#include "stillwatch/discover/catalogue.h"

namespace stillwatch::service {

/// The privacy masks that hold now for pictures which were stored earlier, perhaps before the masks were drawn.
struct StoredPrivacy {
  /// By the name that a camera had then. Those without masks are left out.
  std::map<std::string, std::vector<Region>> masks;
  /// The size of a camera's pictures, for thumbnails that were stored without it.
  std::function<std::optional<Size>(const std::string&)> size_of;
  /// The masks cannot be read, so nothing may be shown.
  bool unknown = false;

  /// Each gives the JPEG with the masks black: the very same one, if they are already.
  std::string snapshot(const std::string& camera, const std::string& jpeg) const;
  std::string thumbnail(const discover::Member& track, const discover::Footage& footage, const std::string& jpeg) const;
};

}  // namespace stillwatch::service
