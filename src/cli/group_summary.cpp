#include "cli/group_summary.h"

#include <format>
#include <nlohmann/json.hpp>

#include "cli/terminal.h"
#include "stillwatch/core/json.h"

namespace stillwatch::cli {
namespace {

constexpr size_t kUnnamedRows = 30;

/// What the detector called most of a group's tracks.
std::optional<std::string> detected_as(const discover::Group& group) {
  std::map<std::optional<std::string>, int> counts;
  for (const discover::Member& member : group.members) ++counts[member.label];
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

Json or_null(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }

}  // namespace

void print_groups(const discover::Catalogue& catalogue, bool json) {
  std::vector<std::vector<std::string>> rows = {{"group", "tracks", "detected as", "name"}};
  size_t unlisted = 0;
  for (const discover::Group& group : catalogue.groups) {
    if (json) {
      const Json record = {{"id", group.id},
                           {"name", or_null(group.name)},
                           {"tracks", group.members.size()},
                           {"detected", or_null(detected_as(group))}};
      print_line(json_text(record));
    } else if (group.is_settled() || (group.members.size() > 1 && rows.size() <= kUnnamedRows)) {
      rows.push_back({std::to_string(group.id), std::to_string(group.members.size()), detected_as(group).value_or("-"),
                      group.name.value_or("-")});
    } else {
      unlisted += group.members.size();
    }
  }
  if (rows.size() > 1) print_table(rows);
  if (unlisted > 0) print_line(std::format("Odd tracks, and tracks in smaller groups: {}", unlisted));
}

}  // namespace stillwatch::cli
