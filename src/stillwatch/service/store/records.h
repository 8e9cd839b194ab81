#pragma once

#include <optional>
#include <string>

#include "stillwatch/events/event.h"
#include "stillwatch/service/json.h"

// Events and objects as every output shows them.
namespace stillwatch::service {

/// `id` is nothing for an event that could not be stored.
std::string record_of(const events::Event& event, std::optional<int64_t> id, bool has_snapshot);

Json json_of(const Object& object);

/// For a person at a terminal.
std::string sentence_of(const std::string& record);

inline constexpr std::string_view kEventsCsvHeader =
    "id,time,camera,kind,track,label,zone,line,direction,dwell,state,reason,alarms\n";
/// With its line end. The time is local.
std::string csv_row_of(const std::string& record);

}  // namespace stillwatch::service
