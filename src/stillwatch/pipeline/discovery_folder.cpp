#include "stillwatch/pipeline/discovery_folder.h"

#include <format>
#include <set>
#include <utility>

#include "stillwatch/core/bounded_files.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/discover/sheet.h"
#include "stillwatch/discover/spread.h"
#include "stillwatch/nets/store/checksum.h"
#include "stillwatch/nets/store/folder_lock.h"
#include "stillwatch/pipeline/damaged_files.h"
#include "stillwatch/pipeline/discovery/groups_file.h"

namespace stillwatch::pipeline {
namespace {

namespace fs = std::filesystem;
using namespace discover;

constexpr FileFormat kModelFormat{"names model", 1};
constexpr std::string_view kModelName = "names.model";
constexpr size_t kTracksLearnedFromPart = 300;

nets::FolderLock lock_folder(const fs::path& folder, const Progress& progress = no_progress) {
  return {folder,
          [&](std::string_view, double, double) { progress("waiting for another change to the groups", 0, 0); }};
}

/// The ids of the tracks that each name is learned from, by the name and the group that they were first in.
using TrainingIds = std::map<std::pair<std::string, int>, std::vector<int>>;

TrainingIds training_ids_in(const Catalogue& catalogue) {
  TrainingIds moved;
  TrainingIds grouped;
  for (const Group& group : catalogue.groups) {
    for (const Member& member : group.members) {
      if (!group.name || member.placed == Placed::guessed) continue;
      (member.placed == Placed::moved ? moved : grouped)[{*group.name, member.part}].push_back(member.id);
    }
  }
  // Corrections come first, so that they are never the ones left out.
  for (const auto& [key, ids] : grouped) {
    moved[key].append_range(spread_over(ids, kTracksLearnedFromPart));
  }
  return moved;
}

std::shared_ptr<const Recogniser> learn(const TrainingIds& training_ids, const ViewStore& views) {
  std::vector<int> wanted;
  for (const auto& [key, ids] : training_ids) wanted.append_range(ids);
  const std::map<int, SeenTrack> tracks = views.read(wanted);
  std::vector<NamedTracks> groups;
  for (const auto& [key, ids] : training_ids) {
    groups.push_back({key.first});
    for (const int id : ids) groups.back().tracks.push_back(&tracks.at(id));
  }
  ThreadPool pool;
  return std::make_shared<Recogniser>(groups, pool);
}

/// The stored model, if its text under `key` is as expected. It only saves time, so any fault means learning again.
std::optional<LearnedNames> stored_names(const fs::path& path, const std::string& key, const std::string& expected) {
  try {
    const TensorFile file(path, kModelFormat);
    if (file.text(key) != expected) return std::nullopt;
    return LearnedNames{std::make_shared<Recogniser>(file), file.text("lessons")};
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Moves the waiting tracks that are recognised into their groups.
void place_recognised(Catalogue& catalogue, const std::map<int, SeenTrack>& tracks, const Recogniser& recogniser,
                      ThreadPool& pool, const Progress& progress) {
  if (recogniser.names().empty()) return;
  std::vector<std::optional<int>> names(catalogue.waiting.size());
  pool.for_each(static_cast<int>(names.size()), [&](int i) {
    progress("looking for named kinds", i, static_cast<double>(names.size()));
    const SeenTrack& track = tracks.at(catalogue.waiting[i].id);
    names[i] = recogniser.recognise(typical_of(track), track.label);
  });
  std::map<std::string, Group*> named;
  for (Group& group : catalogue.groups) {
    if (group.name) named.emplace(*group.name, &group);
  }
  std::vector<Member> waiting = std::exchange(catalogue.waiting, {});
  for (size_t i = 0; i < waiting.size(); ++i) {
    if (!names[i]) {
      catalogue.waiting.push_back(std::move(waiting[i]));
      continue;
    }
    Group& group = *named.at(recogniser.names()[*names[i]]);
    waiting[i].placed = Placed::guessed;
    waiting[i].part = group.id;
    group.members.push_back(std::move(waiting[i]));
  }
}

std::vector<Member> unsettled_in(const Catalogue& catalogue) {
  std::vector<Member> members = catalogue.waiting;
  for (const Group& group : catalogue.groups) {
    if (!group.is_settled()) members.append_range(group.members);
  }
  std::ranges::sort(members, {}, &Member::id);
  return members;
}

}  // namespace

void DiscoveryFolder::create() const {
  const nets::FolderLock lock = lock_folder(path_);
  if (fs::exists(groups_path())) return;
  if (fs::exists(sheet_path())) {
    throw Error("{} has an index.html but no groups.json: choose another folder, or empty this one", path_.string());
  }
  save({});
}

std::string DiscoveryFolder::read_groups() const {
  if (!fs::exists(groups_path())) throw Error("{} has no groups.json: stillwatch discover makes one", path_.string());
  return read_text(groups_path(), limits::kTableBytes);
}

Catalogue DiscoveryFolder::catalogue() const { return parse_groups(read_groups(), groups_path()); }

LearnedNames DiscoveryFolder::names() const {
  const std::string text = read_groups();
  if (auto stored = stored_names(path_ / kModelName, "groups", nets::checksum_of(text))) return *stored;
  return names_for(parse_groups(text, groups_path()));
}

LearnedNames DiscoveryFolder::names_for(const Catalogue& catalogue) const {
  const TrainingIds training_ids = training_ids_in(catalogue);
  const std::string digest = nets::checksum_of(std::format("{}", training_ids));
  if (auto stored = stored_names(path_ / kModelName, "lessons", digest)) return *stored;
  return {learn(training_ids, views()), digest};
}

void DiscoveryFolder::save(const Catalogue& catalogue) const {
  const std::string text = groups_text(catalogue);
  const LearnedNames names = names_for(catalogue);
  TensorFileWriter model(kModelFormat);
  names.recogniser->save(model);
  model.set_text("lessons", names.digest);
  model.set_text("groups", nets::checksum_of(text));
  // The model first, so that a camera which sees the new groups finds it ready.
  model.write(path_ / kModelName);
  write_file(groups_path(), text);
}

void DiscoveryFolder::write_sheet(const Catalogue& catalogue) const {
  ViewStore store = views();
  write_file(sheet_path(), contact_sheet(catalogue, [&](int id) { return store.thumbnail(id); }), Readers::owner);
}

void DiscoveryFolder::add(std::span<const Gathered> gathered) const {
  create();
  const nets::FolderLock lock = lock_folder(path_);
  Catalogue changed = catalogue();
  std::map<std::string, int> footage_by_key;
  for (int i = 0; i < std::ssize(changed.footage); ++i) footage_by_key[changed.footage[i].key] = i;
  std::set<std::pair<int, int>> held;
  for (const Member& member : changed.waiting) held.emplace(member.footage, member.track);
  for (const Group& group : changed.groups) {
    for (const Member& member : group.members) held.emplace(member.footage, member.track);
  }

  const int first_id = changed.next_member;
  std::vector<const SeenTrack*> added;
  for (const auto& [footage, tracks] : gathered) {
    const auto [place, is_new] = footage_by_key.try_emplace(footage.key, changed.footage.size());
    if (is_new) changed.footage.push_back(footage);
    for (const SeenTrack& track : tracks) {
      if (!held.emplace(place->second, track.number).second) continue;
      const View& best = track.views.at(0);
      changed.waiting.push_back(
          {changed.next_member++, place->second, track.number, best.frame, best.box, track.label});
      added.push_back(&track);
    }
  }
  if (changed.tracks() > kMaxDiscoveredTracks) {
    throw Error("{} is full: a folder takes {} tracks", path_.string(), kMaxDiscoveredTracks);
  }
  views().write(first_id, added);
  save(changed);
}

Catalogue DiscoveryFolder::regroup(const GroupingOptions& options, ThreadPool& pool, const Progress& progress) const {
  const auto change = [&](Catalogue& catalogue) {
    std::vector<int> ids;
    for (const Member& member : unsettled_in(catalogue)) ids.push_back(member.id);
    const std::map<int, SeenTrack> seen = views().read(ids, progress);
    place_recognised(catalogue, seen, *names_for(catalogue).recogniser, pool, progress);

    const std::vector<Member> members = unsettled_in(catalogue);
    std::vector<const SeenTrack*> tracks(members.size());
    std::ranges::transform(members, tracks.begin(), [&](const Member& member) { return &seen.at(member.id); });
    std::vector<std::vector<Member>> grouped;
    for (const std::vector<int>& indices : group_tracks(tracks, options, pool, progress)) {
      grouped.emplace_back();
      for (const int index : indices) grouped.back().push_back(members[index]);
    }
    catalogue.replace_unsettled(std::move(grouped));
  };
  return edit(change, progress);
}

Catalogue DiscoveryFolder::edit(const std::function<void(Catalogue&)>& change, const Progress& progress) const {
  read_groups();  // Throws for a missing folder, which locking would create.
  const nets::FolderLock lock = lock_folder(path_, progress);
  Catalogue changed = catalogue();
  change(changed);
  save(changed);
  write_sheet(changed);
  return changed;
}

void DiscoveryFolder::change_thumbnails(
    const std::function<std::string(const Member&, const Footage&, const std::string&)>& change) const {
  edit([&](const Catalogue& catalogue) {
    views().change_thumbnails([&](int id, const std::string& jpeg) {
      const Member* member = catalogue.member(id);
      return member != nullptr ? change(*member, catalogue.footage.at(member->footage), jpeg) : jpeg;
    });
  });
}

void DiscoveryFolder::set_aside_damaged(const Progress& progress) const {
  if (const fs::path model = path_ / kModelName; fs::exists(model))
    load_or_set_aside(model, "The names are learned again.",
                      [&] { std::ignore = Recogniser(TensorFile(model, kModelFormat)); });
  const std::vector<std::pair<int, int>> lost = views().set_aside_damaged(progress);
  if (lost.empty()) return;
  edit([&](Catalogue& catalogue) {
    for (const auto& [first, end] : lost) catalogue.remove_tracks(first, end);
  });
}

}  // namespace stillwatch::pipeline
