#pragma once

#include <functional>
#include <string_view>

namespace stillwatch {

/// Hears how far a long job has come; `total` is 0 where it is unknown. It may throw to end the job, which is how the
/// program answers Ctrl-C, so call it often and from C++ frames only.
using Progress = std::function<void(std::string_view job, double done, double total)>;

inline void no_progress(std::string_view /*job*/, double /*done*/, double /*total*/) {}

}  // namespace stillwatch
