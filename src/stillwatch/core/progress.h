#pragma once

#include <functional>
#include <string_view>

namespace stillwatch {

/// A progress callback for long jobs; `total` is 0 where it is unknown. It may throw to cancel the job, which is how
/// the program handles Ctrl-C, so call it often and never through a C library's stack frames.
using Progress = std::function<void(std::string_view job, double done, double total)>;

inline void no_progress(std::string_view /*job*/, double /*done*/, double /*total*/) {}

}  // namespace stillwatch
