#include "stillwatch/pipeline/discovery/groups_file.h"

#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/versioned_json.h"

namespace stillwatch::pipeline {
namespace {

using namespace discover;

constexpr int kVersion = 1;

/// Checks the range, since nlohmann::json would cast any number, however large.
template <class T = int>
T number_in(const Json& value) {
  constexpr double kMost = 1e9;
  if (!value.is_number() || std::abs(value.get<double>()) > kMost * (sizeof(T) > 4 ? kMost : 1)) {
    throw Error("expected a number, not {:.40}", json_text(value));
  }
  return value.get<T>();
}

/// JSON text is UTF-8, so any other path is stored as a list of its bytes.
Json json_of_path(const std::string& path) {
  return is_utf8(path) ? Json(path) : Json(std::vector<uint8_t>(path.begin(), path.end()));
}

std::string path_in(const Json& value) {
  if (!value.is_array()) return value;
  std::string path;
  for (const Json& byte : value) path += static_cast<char>(number_in(byte));
  return path;
}

/// A track to a line, so that people and diff can read the file.
void add_members(std::string& text, const std::vector<Member>& members, int group, const Catalogue& catalogue) {
  const auto tenths = [](float value) { return std::round(value * 10.0) / 10; };
  text += '[';
  for (const Member& member : members) {
    const Box& box = member.box;
    Json record = {{"input", catalogue.footage.at(member.footage).input},
                   {"track", member.track},
                   {"frame", member.frame},
                   {"box", {tenths(box.left), tenths(box.top), tenths(box.width), tenths(box.height)}},
                   {"id", member.id},
                   {"footage", member.footage}};
    if (member.label) record["detected"] = *member.label;
    if (member.part != group) record["part"] = member.part;
    if (member.placed != Placed::grouped) record[member.placed == Placed::moved ? "moved" : "guessed"] = true;
    text += (&member == &members.front() ? "\n  " : ",\n  ") + json_text(record);
  }
  text += ']';
}

std::vector<Member> members_of(const Json& records, int group) {
  std::vector<Member> members;
  for (const Json& record : records) {
    const auto side = [&](size_t i) { return number_in<float>(record.at("box").at(i)); };
    Member member{.id = number_in(record.at("id")),
                  .footage = number_in(record.at("footage")),
                  .track = number_in(record.at("track")),
                  .frame = number_in<int64_t>(record.at("frame")),
                  .box = {side(0), side(1), side(2), side(3)},
                  .part = record.contains("part") ? number_in(record["part"]) : group};
    if (record.contains("detected")) member.label = record["detected"].get<std::string>();
    if (record.value("guessed", false)) member.placed = Placed::guessed;
    if (record.value("moved", false)) member.placed = Placed::moved;
    members.push_back(std::move(member));
  }
  return members;
}

Catalogue catalogue_of(const Json& file) {
  Catalogue catalogue{.waiting = members_of(file.at("waiting"), 0),
                      .next_group = number_in(file.at("next_group")),
                      .next_member = number_in(file.at("next_track"))};
  for (const Json& record : file.at("footage")) {
    catalogue.footage.push_back({record.at("input"), path_in(record.at("path")), record.at("key")});
    if (record.contains("size"))
      catalogue.footage.back().frame = {number_in(record["size"].at(0)), number_in(record["size"].at(1))};
  }
  for (const Json& record : file.at("groups")) {
    Group group{.id = number_in(record.at("id")), .edited = record.value("edited", false)};
    const std::string name = record.at("name").is_null() ? "" : clean_name(record["name"].get<std::string>());
    if (!name.empty()) group.name = name;
    group.members = members_of(record.at("tracks"), group.id);
    if (!group.members.empty()) catalogue.groups.push_back(std::move(group));
  }
  return catalogue;
}

void check_ids(const Catalogue& catalogue) {
  std::unordered_set<int> groups;
  std::unordered_set<int> tracks;
  const auto check_members = [&](const std::vector<Member>& members) {
    for (const Member& member : members) {
      if (member.id < 1 || member.id >= catalogue.next_member || !tracks.insert(member.id).second)
        throw Error("the track id {} is out of range, or there twice", member.id);
      if (member.footage < 0 || member.footage >= std::ssize(catalogue.footage))
        throw Error("the track with id {} is from no listed footage", member.id);
    }
  };
  check_members(catalogue.waiting);
  for (const Group& group : catalogue.groups) {
    if (group.id < 1 || group.id >= catalogue.next_group || !groups.insert(group.id).second)
      throw Error("the group id {} is out of range, or there twice", group.id);
    check_members(group.members);
  }
}

}  // namespace

std::string groups_text(const Catalogue& catalogue) {
  std::string text = std::format(R"({{"version":{},"next_group":{},"next_track":{},"groups":[)", kVersion,
                                 catalogue.next_group, catalogue.next_member);
  for (const Group& group : catalogue.groups) {
    text +=
        std::format(R"({}{{"id":{},"name":{},{}"tracks":)", &group == &catalogue.groups.front() ? "\n " : ",\n ",
                    group.id, group.name ? json_string(*group.name) : "null", group.edited ? R"("edited":true,)" : "");
    add_members(text, group.members, group.id, catalogue);
    text += '}';
  }
  text += "],\n\"waiting\":";
  add_members(text, catalogue.waiting, 0, catalogue);
  text += ",\n\"footage\":[";
  for (const Footage& footage : catalogue.footage) {
    text += &footage == &catalogue.footage.front() ? "\n " : ",\n ";
    Json record = {{"input", footage.input}, {"path", json_of_path(footage.path)}, {"key", footage.key}};
    if (footage.frame.width > 0) record["size"] = {footage.frame.width, footage.frame.height};
    text += json_text(record);
  }
  return text + "]}\n";
}

Catalogue parse_groups(const std::string& text, const std::filesystem::path& path) {
  Catalogue catalogue;
  read_versioned_json(text, path, kVersion, [&](const Json& file) {
    catalogue = catalogue_of(file);
    check_ids(catalogue);
  });
  return catalogue;
}

}  // namespace stillwatch::pipeline
