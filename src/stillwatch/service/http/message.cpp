#include "stillwatch/service/http/message.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "stillwatch/core/json.h"
#include "stillwatch/service/config/section.h"

namespace stillwatch::service::http {

std::optional<double> number_in(const std::string& text) {
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string Request::header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }

void Request::allow_parameters(const std::vector<std::string>& names) const {
  for (const auto& [name, value] : query) {
    require(std::ranges::contains(names, name), "unknown parameter \"{}\"{}", name, suggestion(name, names));
  }
}

std::optional<std::string> Request::text(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() || found->second.empty() ? std::nullopt : std::optional(found->second);
}

std::optional<double> Request::number(const std::string& name, double least, double most) const {
  if (!text(name)) return std::nullopt;
  const std::optional<double> value = number_in(*text(name));
  require(value && *value >= least && *value <= most, "\"{}\" must be a number from {:.16g} to {:.16g}", name, least,
          most);
  return value;
}

std::optional<bool> Request::flag(const std::string& name) const {
  const std::optional<std::string> word = text(name);
  if (!word) return std::nullopt;
  require(word == "true" || word == "1" || word == "false" || word == "0", "\"{}\" must be true or false", name);
  return word == "true" || word == "1";
}

Json Request::json() const {
  // A form on another site cannot send this type.
  if (!header("content-type").starts_with("application/json"))
    throw Refusal(415, "send Content-Type: application/json");
  try {
    check_json_bounds(body);
  } catch (const Error& error) {
    throw UsageError("{}", error.what());
  }
  Json value = Json::parse(body, nullptr, false);
  require(!value.is_discarded(), "the body is not valid JSON");
  return value;
}

Response Response::json(const Json& value, int status) { return {status, "application/json", json_text(value) + "\n"}; }

Response Response::error(int status, const std::string& reason) { return json({{"error", reason}}, status); }

}  // namespace stillwatch::service::http
