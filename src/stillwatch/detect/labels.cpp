#include "stillwatch/detect/labels.h"

#include <charconv>
#include <format>
#include <nlohmann/json.hpp>
#include <optional>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/limits.h"

namespace stillwatch::detect {
namespace {

// By COCO's ids, of which some were never used.
constexpr std::string_view kCoco =
    ",person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,,stop sign,"
    "parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,,backpack,umbrella,,,handbag,"
    "tie,suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,"
    "tennis racket,bottle,,wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,"
    "hot dog,pizza,donut,cake,chair,couch,potted plant,bed,,dining table,,,toilet,,tv,laptop,mouse,remote,"
    "keyboard,cell phone,microwave,oven,toaster,sink,refrigerator,,book,clock,vase,scissors,teddy bear,hair drier,"
    "toothbrush,";

/// Takes the string in single or double quotes that `text` starts with.
std::string take_quoted(std::string_view& text) {
  const char quote = text.front();
  std::string body;
  size_t i = 1;
  for (; i < text.size() && text[i] != quote; ++i) {
    const bool escaped = text[i] == '\\' && i + 1 < text.size();
    if (escaped) ++i;
    if ((escaped && text[i] != '\'') || text[i] == '"') body += '\\';
    body += text[i];
  }
  text.remove_prefix(std::min(i + 1, text.size()));
  const auto decoded = nlohmann::json::parse('"' + body + '"', nullptr, false);
  return decoded.is_string() ? decoded.get<std::string>() : body;
}

/// From lines such as "0  person" or "0: person", as Frigate, Coral and Ultralytics list them.
std::optional<Labels> by_ids(const Labels& lines) {
  Labels labels;
  for (const std::string& line : lines) {
    int id = -1;
    const size_t digits = std::from_chars(line.data(), line.data() + line.size(), id).ptr - line.data();
    const size_t name = line.find_first_not_of(" :,", digits);
    const bool in_order = id >= std::ssize(labels) && id < (labels.empty() ? 1 : limits::kClasses);
    if (!in_order || name == digits || name == std::string::npos) return std::nullopt;
    while (std::ssize(labels) < id) labels.push_back(unnamed_label(std::ssize(labels)));
    labels.push_back(line.substr(name));
  }
  return labels;
}

}  // namespace

std::string unnamed_label(int class_id) { return std::format("class {}", class_id); }

Labels usual_labels(int classes) {
  const bool with_gaps = classes == 91;
  Labels labels;
  if (with_gaps || classes == 80 || classes == 0) {
    for (std::string_view rest = kCoco; !rest.empty(); rest.remove_prefix(rest.find(',') + 1)) {
      if (rest.front() != ',') labels.emplace_back(rest.substr(0, rest.find(',')));
      if (rest.front() == ',' && with_gaps) labels.push_back(unnamed_label(std::ssize(labels)));
    }
  }
  while (std::ssize(labels) < classes) labels.push_back(unnamed_label(std::ssize(labels)));
  return labels;
}

Labels read_labels(const std::filesystem::path& path) {
  const Labels lines = read_names(path);
  return by_ids(lines).value_or(lines);
}

Labels parse_labels(std::string_view text) {
  Labels labels;
  int id = 0;
  while (!text.empty()) {
    std::string word;
    if (text.front() == '\'' || text.front() == '"') {
      word = take_quoted(text);
    } else {
      const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
      word = text.substr(0, digits);
      text.remove_prefix(std::max<size_t>(digits, 1));
      if (digits == 0) continue;
    }
    if (text.starts_with(':')) {
      if (std::from_chars(word.data(), word.data() + word.size(), id).ec != std::errc()) return {};
      continue;
    }
    if (id < 0 || id >= limits::kClasses) return {};
    while (std::ssize(labels) <= id) labels.push_back(unnamed_label(std::ssize(labels)));
    labels[id++] = word;
  }
  return labels;
}

}  // namespace stillwatch::detect
