#pragma once

#include <optional>
#include <string>

#include "stillwatch/events/record.h"

namespace stillwatch::service {

/// An event as it is passed on.
struct Announcement {
  std::optional<int64_t> id;  ///< Nothing if it could not be stored.
  std::string camera;
  events::Kind kind = events::Kind::appeared;
  bool alarm = false;
  std::string record;  ///< JSON.

  static Announcement of(const events::Event& event, std::optional<int64_t> id, bool has_snapshot) {
    return {id, event.camera, event.kind, !event.alarms.empty(), events::record_of(event, id, has_snapshot)};
  }
};

}  // namespace stillwatch::service
