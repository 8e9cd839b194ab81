#pragma once

#include <cctype>
#include <format>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace stillwatch {

/// Of ASCII letters only.
inline std::string lower_case(std::string_view text) {
  return {std::from_range, text | std::views::transform([](unsigned char c) { return char(std::tolower(c)); })};
}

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
