// toml++'s assertions would end the program on some mistakes, such as [é], that it otherwise reports.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/core/bounded_files.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/service/config/section.h"

namespace stillwatch::service {
namespace {

/// Each part of a dotted key is a table within the last, and the parser recurses through them with no limit.
void check_dotted_keys(std::string_view text) {
  constexpr int kMostDots = 1000;
  int dots = 0;
  for (const char c : text) {
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && ++dots > kMostDots) throw Error("a key has more than {} parts", kMostDots);
  }
}

std::string_view line_of(std::string_view text, size_t number) {
  while (number-- > 1) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

/// What the parser saw is left out, since it may be part of a password.
std::string cause_of(const toml::parse_error& error, std::string_view text) {
  const std::string_view cause = error.description();
  const auto says = [&](std::string_view words) { return cause.contains(words); };
  if (says("utf-8")) return "this is not UTF-8 text; save the file as UTF-8";
  if (says("escape sequence") || says("unicode scalar"))
    return "a backslash is written \\\\, or the text goes in 'single quotes'";
  // These come with text that is pasted from a page or a word processor, and look like plain spaces and quotes.
  const std::string_view line = line_of(text, error.source().begin.line);
  const auto holds = [&](std::string_view character) { return line.contains(character); };
  if (holds("\u00A0")) return "this line has a no-break space; type a plain one";
  if (holds("\u201C") || holds("\u2018")) return "this line has curly quotes; type straight ones";
  return std::string(cause.substr(0, cause.find(", saw")));
}

Json convert(const toml::node& node, const std::string& path, std::map<std::string, int>& lines) {
  if (!path.empty() && node.source().begin.line > 0) lines[path] = static_cast<int>(node.source().begin.line);
  if (const toml::table* table = node.as_table()) {
    if (std::ssize(*table) > kMaxJsonKeys) throw Error("a table has more than {} keys", kMaxJsonKeys);
    Json object = Json::object();
    for (const auto& [key, value] : *table) {
      object[std::string(key.str())] = convert(value, std::format("{}/{}", path, key.str()), lines);
    }
    return object;
  }
  if (const toml::array* array = node.as_array()) {
    Json list = Json::array();
    for (const toml::node& value : *array)
      list.push_back(convert(value, std::format("{}/{}", path, list.size()), lines));
    return list;
  }
  if (node.is_string()) return node.as_string()->get();
  if (node.is_boolean()) return node.as_boolean()->get();
  // A date or a time becomes NaN, which no key accepts.
  return node.value_or(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

Document Document::from_toml(const std::filesystem::path& file) {
  const std::string text = read_text(file, limits::kSettingsBytes);
  Document document{.file = file};
  try {
    check_dotted_keys(text);
    document.root = std::make_shared<Json>(convert(toml::parse(text), "", document.lines));
  } catch (const toml::parse_error& error) {
    throw UsageError("{}:{}: {} (column {})", file.string(), error.source().begin.line, cause_of(error, text),
                     error.source().begin.column);
  } catch (const Error& error) {
    throw UsageError("{}: {}", file.string(), error.what());
  }
  return document;
}

}  // namespace stillwatch::service
