#pragma once

#include <format>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace stillwatch {

/// The items, each formatted as `each` says, with `separator` between them.
template <std::ranges::input_range Range>
std::string join(Range&& items, std::string_view separator,
                 std::format_string<const std::ranges::range_value_t<Range>&> each = "{}") {
  std::string text;
  std::string_view before;
  for (const std::ranges::range_value_t<Range>& item : items) {
    text += std::exchange(before, separator);
    text += std::format(each, item);
  }
  return text;
}

}  // namespace stillwatch
