#include "stillwatch/service/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "stillwatch/core/json.h"

namespace stillwatch::service {

std::string text_of(const Json& json) { return json_text(json); }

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

}  // namespace stillwatch::service
