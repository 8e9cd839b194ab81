#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "stillwatch/events/event.h"

namespace stillwatch::events {

/// The line of JSON that every output shows an event as. `id` is nothing for one that could not be stored.
std::string record_of(const Event& event, std::optional<int64_t> id, bool has_snapshot);

}  // namespace stillwatch::events
