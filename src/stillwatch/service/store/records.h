#pragma once

#include <string>
#include <string_view>

// An event's record in the forms that people read.
namespace stillwatch::service {

/// For a person at a terminal.
std::string sentence_of(const std::string& record);

inline constexpr std::string_view kEventsCsvHeader =
    "id,time,camera,kind,track,label,zone,line,direction,dwell,state,reason,alarms\n";
/// With its line end. The time is local.
std::string csv_row_of(const std::string& record);

}  // namespace stillwatch::service
