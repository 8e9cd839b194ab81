#pragma once

#include <optional>
#include <string>

namespace stillwatch::events {

/// Seconds since 1970.
double clock_now();

/// From ISO 8601, such as 2026-03-01T07:30:00+01:00, "2026-03-01 07:30" or 2026-03-01. With no offset it is local time.
std::optional<double> parse_clock(const std::string& text);

/// As spreadsheets read it: "2026-03-01 07:30:00", in local time.
std::string local_text(double time);

}  // namespace stillwatch::events
