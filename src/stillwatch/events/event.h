#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwatch/core/object.h"

namespace stillwatch::events {

enum class Kind {
  // Of a track.
  appeared,
  named,  ///< It got a label, or another one, after it appeared.
  stopped,
  left,
  entered,
  lingered,  ///< It has stayed as long as a rule's dwell time.
  exited,
  crossed,
  // Of the scene.
  state,
  // Of the camera.
  online,
  offline,
  frozen,
  blind,
  moved,
};

/// In the order of Kind.
inline constexpr std::array<std::string_view, 14> kKindNames = {"appeared", "named",  "stopped", "left",  "entered",
                                                                "lingered", "exited", "crossed", "state", "online",
                                                                "offline",  "frozen", "blind",   "moved"};

inline std::string_view name_of(Kind kind) { return kKindNames.at(std::to_underlying(kind)); }

inline std::optional<Kind> kind_named(std::string_view name) {
  const auto index = std::ranges::find(kKindNames, name) - kKindNames.begin();
  return index < std::ssize(kKindNames) ? std::optional(static_cast<Kind>(index)) : std::nullopt;
}

/// Something that happened in front of one camera. Text that does not apply to its kind is empty.
struct Event {
  Kind kind = Kind::appeared;
  double time = 0;  ///< Seconds since 1970.
  std::string camera;
  /// The track as it was last seen, in a picture of this size.
  std::optional<Object> object;
  Size size;
  std::string zone;
  std::string line;
  std::string direction;
  /// Seconds in the zone or, where there is none, in view.
  std::optional<double> dwell;
  std::string state;
  /// Why a camera is offline.
  std::string reason;
  /// The names of the rules that make it an alarm.
  std::vector<std::string> alarms;
};

/// The object's label as filters and counts see it.
inline std::string label_of(const Object& object) { return object.label.value_or(std::string(kUnnamed)); }

}  // namespace stillwatch::events
