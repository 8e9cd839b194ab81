#include <toml++/toml.h>

#include <nlohmann/json.hpp>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/service/config/section.h"

namespace stillwatch::service {
namespace {

constexpr uintmax_t kMaxFileBytes = 16 << 20;

Json convert(const toml::node& node, const std::string& path, std::map<std::string, int>& lines) {
  if (!path.empty() && node.source().begin.line > 0) lines[path] = static_cast<int>(node.source().begin.line);
  if (const toml::table* table = node.as_table()) {
    Json object = Json::object();
    for (const auto& [key, value] : *table) {
      object[std::string(key.str())] = convert(value, fmt::format("{}/{}", path, key.str()), lines);
    }
    return object;
  }
  if (const toml::array* array = node.as_array()) {
    Json list = Json::array();
    for (const toml::node& value : *array)
      list.push_back(convert(value, fmt::format("{}/{}", path, list.size()), lines));
    return list;
  }
  if (node.is_string()) return node.as_string()->get();
  if (node.is_boolean()) return node.as_boolean()->get();
  // No key takes a date or a time, and none takes this.
  return node.value_or(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

Document Document::from_toml(const std::filesystem::path& file) {
  std::error_code unknown;
  const uintmax_t size = std::filesystem::file_size(file, unknown);
  require(unknown || size <= kMaxFileBytes, "{}: larger than {} MB", file.string(), kMaxFileBytes >> 20);
  Document document{.file = file};
  try {
    document.root = std::make_shared<Json>(convert(toml::parse(read_file(file)), "", document.lines));
  } catch (const toml::parse_error& error) {
    // What the parser saw may be part of a password.
    const std::string_view cause = error.description();
    throw UsageError("{}:{}: {} (column {})", file.string(), error.source().begin.line,
                     cause.substr(0, cause.find(", saw")), error.source().begin.column);
  }
  return document;
}

}  // namespace stillwatch::service
