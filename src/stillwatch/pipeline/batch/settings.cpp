#include "stillwatch/pipeline/batch/settings.h"

#include <filesystem>
#include <format>

#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::pipeline {

void Settings::add(const config::Fields& fields, const config::Fields& default_fields) {
  for (const config::Field& field : fields) {
    if (field.changes_results) values[field.name] = field.names_input ? content_or_name(field.text()) : field.text();
  }
  defaults.merge(config::values_of(default_fields));
}

std::optional<std::string> Settings::difference_from(const config::Values& earlier) const {
  const auto shown = [](const std::string& text) { return text.empty() ? "unset" : std::format("{:.16}", text); };
  for (const auto& [name, now] : values) {
    const config::Values& known = earlier.contains(name) ? earlier : defaults;
    const std::string then = known.contains(name) ? known.at(name) : "";
    if (then != now) return std::format("`{}` {}, not {}", name, shown(then), shown(now));
  }
  return std::nullopt;
}

std::string content_or_name(const std::string& name) {
  std::error_code absent;
  return std::filesystem::is_regular_file(name, absent) ? nets::checksum_of_file(name) : name;
}

}  // namespace stillwatch::pipeline
