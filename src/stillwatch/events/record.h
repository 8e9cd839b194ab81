#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "stillwatch/events/event.h"

namespace stillwatch::events {

/// The event as one line of JSON, as every output shows it. `id` is unset for an event that could not be stored.
std::string record_of(const Event& event, std::optional<int64_t> id, bool has_snapshot);

}  // namespace stillwatch::events
