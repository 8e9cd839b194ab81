#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace stillwatch {

/// Keys keep the order in which they were added.
using Json = nlohmann::ordered_json;

/// A JSON value on one line. Bytes that are not UTF-8, as a file's name may hold, become U+FFFD.
std::string json_text(const Json& value);

/// An empty object with `keys` entries reserved, since growing one copies all its values.
Json object_with_room(size_t keys);

/// Null if it is empty.
Json text_or_null(const std::string& text);

/// For JSON, where a float's last digits would be noise.
double rounded(double value, int decimals);

/// Text as a JSON string, with its quotes, for records that are put together by hand.
std::string json_string(std::string_view text);

bool is_utf8(std::string_view text);

inline constexpr int kMaxJsonDepth = 16;
inline constexpr int kMaxJsonKeys = 10'000;

/// Throws an Error if JSON text is nested deeper than kMaxJsonDepth, or has an object with more than `most_keys`. Call
/// it before parsing outside text: copying a value recurses, and an ordered object searches all its keys for each new
/// one. The parser's own callback cannot do this, since with one it takes quadratic time over a list of objects.
void check_json_bounds(std::string_view text, int most_keys = kMaxJsonKeys);

}  // namespace stillwatch
