#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace stillwatch::service {

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8, as a file's name may hold, are replaced.
std::string text_of(const Json& json);

/// An empty object. One that has to grow copies all its values.
Json object_with_room(size_t keys);

/// Null if it is empty.
Json text_or_null(const std::string& text);

/// For JSON, where a float's last digits would be noise.
double rounded(double value, int decimals);

}  // namespace stillwatch::service
