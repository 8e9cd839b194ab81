#include "stillwatch/core/json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <vector>

#include "stillwatch/core/error.h"

namespace stillwatch {

std::string json_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json object_with_room(size_t keys) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(keys);
  return object;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

std::string json_string(std::string_view text) { return json_text(text); }

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

void check_json_bounds(std::string_view text, int most_keys) {
  std::vector<int> keys;  // Of each list or object that is open.
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '[' || c == '{') keys.push_back(0);
    if (keys.empty()) continue;
    if (std::ssize(keys) > kMaxJsonDepth) throw Error("the JSON is nested too deeply");
    if (c == ':' && ++keys.back() > most_keys) throw Error("a JSON object has more than {} keys", most_keys);
    if (c == ']' || c == '}') keys.pop_back();
  }
}

}  // namespace stillwatch
