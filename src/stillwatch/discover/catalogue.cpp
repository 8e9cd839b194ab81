#include "stillwatch/discover/catalogue.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <unordered_map>
#include <utility>

#include "stillwatch/core/error.h"
#include "stillwatch/discover/recogniser.h"

namespace stillwatch::discover {
namespace {

constexpr size_t kLongestName = 200;

/// The group with that id, or the one that it was merged into.
Group& holder_of(std::vector<Group>& groups, int id) {
  auto found = std::ranges::find(groups, id, &Group::id);
  if (found == groups.end()) {
    found = std::ranges::find_if(
        groups, [&](const Group& group) { return std::ranges::contains(group.members, id, &Member::part); });
  }
  if (found == groups.end()) throw Error("there is no group {}", id);
  return *found;
}

void absorb(Group& into, Group& from) {
  std::ranges::move(std::exchange(from.members, {}), std::back_inserter(into.members));
}

}  // namespace

std::string clean_name(std::string_view typed) {
  constexpr std::string_view space = " \t\r\n";
  typed.remove_prefix(std::min(typed.find_first_not_of(space), typed.size()));
  typed = typed.substr(0, typed.find_last_not_of(space) + 1);
  require(typed.size() <= kLongestName, "a name may have at most {} bytes", kLongestName);
  require(std::ranges::none_of(typed, [](unsigned char letter) { return letter < ' '; }),
          "a name must be one line of text");
  require(typed != "unnamed", "\"unnamed\" stands for what has no name; to take a name away, leave it empty");
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::string(std::ranges::equal(typed, kIgnore, {}, lower) ? kIgnore : typed);
}

void Catalogue::name(const std::map<int, std::string>& names) {
  // All are taken out before any is named, so that the order does not matter.
  for (const auto& [id, typed] : names) {
    Group& holder = holder_of(groups, id);
    if (holder.id == id) continue;
    const auto part =
        std::ranges::stable_partition(holder.members, [&](const Member& member) { return member.part != id; });
    Group group{.id = id, .members = {part.begin(), part.end()}};
    holder.members.erase(part.begin(), part.end());
    groups.push_back(std::move(group));
  }
  for (const auto& [id, typed] : names) {
    Group& group = holder_of(groups, id);
    const std::string name = clean_name(typed);
    group.name = name.empty() ? std::nullopt : std::optional(name);
    group.edited = false;
    for (Member& member : group.members) {
      if (member.placed == Placed::guessed) member.placed = Placed::grouped;
    }
  }
  // A group that had the name already keeps its id.
  std::ranges::sort(groups, {}, [&](const Group& group) { return std::pair(names.contains(group.id), group.id); });
  std::map<std::string, Group*> first_named;
  for (Group& group : groups) {
    if (!group.name) continue;
    const auto [first, is_first] = first_named.try_emplace(*group.name, &group);
    if (!is_first) absorb(*first->second, group);
  }
  tidy();
}

void Catalogue::merge(int from, int into) {
  Group& source = holder_of(groups, from);
  Group& target = holder_of(groups, into);
  if (&source == &target) return;
  if (!target.name) target.name = source.name;
  target.edited = true;
  absorb(target, source);
  tidy();
}

void Catalogue::move(int member, std::optional<int> group) {
  const auto holds = [&](const Group& candidate) {
    return std::ranges::contains(candidate.members, member, &Member::id);
  };
  if (std::ranges::none_of(groups, holds)) throw Error("there is no track {}", member);
  if (!group) groups.push_back({.id = next_group++});
  Group& target = group ? holder_of(groups, *group) : groups.back();
  std::vector<Member>& source = std::ranges::find_if(groups, holds)->members;
  const auto place = std::ranges::find(source, member, &Member::id);
  Member moved = *place;
  source.erase(place);
  moved.placed = Placed::moved;
  moved.part = group.value_or(target.id);
  target.members.push_back(std::move(moved));
  target.edited = true;
  tidy();
}

void Catalogue::replace_unsettled(std::vector<std::vector<Member>> grouped) {
  std::unordered_map<int, size_t> old_sizes;
  std::unordered_map<int, int> old_group_of;
  for (const Group& group : groups) {
    if (group.is_settled()) continue;
    old_sizes[group.id] = group.members.size();
    for (const Member& member : group.members) old_group_of[member.id] = group.id;
  }
  waiting.clear();
  std::erase_if(groups, std::not_fn(&Group::is_settled));
  for (std::vector<Member>& members : grouped) {
    std::map<int, size_t> shared;
    size_t old_members = 0;
    for (const Member& member : members) {
      if (!old_group_of.contains(member.id)) continue;
      ++shared[old_group_of[member.id]];
      ++old_members;
    }
    const auto same = std::ranges::find_if(
        shared, [&](const auto& old) { return 2 * old.second > std::max(old_sizes[old.first], old_members); });
    const int id = same != shared.end() ? same->first : next_group++;
    for (Member& member : members) {
      member.part = id;
      member.placed = Placed::grouped;
    }
    groups.push_back({.id = id, .members = std::move(members)});
  }
  tidy();
}

void Catalogue::remove_tracks(int first, int end) {
  const auto is_meant = [&](const Member& member) { return member.id >= first && member.id < end; };
  std::erase_if(waiting, is_meant);
  for (Group& group : groups) std::erase_if(group.members, is_meant);
  tidy();
}

const Member* Catalogue::member(int id) const {
  for (const Group& group : groups) {
    if (const auto found = std::ranges::find(group.members, id, &Member::id); found != group.members.end())
      return &*found;
  }
  const auto found = std::ranges::find(waiting, id, &Member::id);
  return found != waiting.end() ? &*found : nullptr;
}

int Catalogue::tracks() const {
  size_t count = waiting.size();
  for (const Group& group : groups) count += group.members.size();
  return static_cast<int>(count);
}

void Catalogue::tidy() {
  std::erase_if(groups, [](const Group& group) { return group.members.empty(); });
  std::ranges::sort(groups, {}, [](const Group& group) { return std::pair(-std::ssize(group.members), group.id); });
}

}  // namespace stillwatch::discover
