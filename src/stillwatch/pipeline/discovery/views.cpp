#include "stillwatch/pipeline/discovery/views.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/discover/describer.h"
#include "stillwatch/discover/outline.h"
#include "stillwatch/pipeline/damaged_files.h"

namespace stillwatch::pipeline {
namespace {

namespace fs = std::filesystem;
using namespace discover;

/// Any change to how views are described needs a new version.
constexpr FileFormat kFormat{"track views", 1};
constexpr size_t kTracksInFile = 256;
constexpr size_t kMostOpen = 1024;
/// A view's frame, time, clarity and box; each bystander then adds its track and box.
constexpr size_t kViewFacts = 7;
constexpr size_t kBystanderFacts = 5;
constexpr int kDescriptorLength = kOutlineLength + kLookLength;

std::string key_of(int index, std::string_view part) { return std::format("{}.{}", index, part); }

void add_track(TensorFileWriter& file, int index, const SeenTrack& track) {
  std::vector<float> descriptors;
  for (size_t v = 0; v < track.views.size(); ++v) {
    const View& view = track.views[v];
    descriptors.append_range(view.descriptor.outline);
    descriptors.append_range(view.descriptor.look);
    std::vector<double> facts = {static_cast<double>(view.frame), view.time, view.clarity};
    const auto add_box = [&](const Box& box) { facts.insert(facts.end(), {box.left, box.top, box.width, box.height}); };
    add_box(view.box);
    for (const Bystander& other : view.bystanders) {
      facts.push_back(other.track);
      add_box(other.box);
    }
    file.add(key_of(index, std::to_string(v)), facts);
  }
  if (track.views.empty() || descriptors.size() != track.views.size() * kDescriptorLength) {
    throw Error("track {} has not been described", track.number);
  }
  file.add(key_of(index, "descriptors"), descriptors);
  file.add(key_of(index, "jpeg"), std::vector<uint8_t>(track.thumbnail.begin(), track.thumbnail.end()));
  file.add(key_of(index, "number"), std::vector<int32_t>{track.number});
  if (track.label) file.set_text(key_of(index, "label"), *track.label);
}

SeenTrack track_in(const TensorFile& file, int index) {
  SeenTrack track{.number = file.values<int32_t>(key_of(index, "number"), {1}).front()};
  if (file.has_text(key_of(index, "label"))) track.label = file.text(key_of(index, "label"));
  const std::vector<float> descriptors = file.values(key_of(index, "descriptors"));
  for (size_t v = 0; v < descriptors.size() / kDescriptorLength; ++v) {
    const std::vector<double> facts = file.values<double>(key_of(index, std::to_string(v)));
    if (facts.size() < kViewFacts) break;
    if (!std::ranges::all_of(facts, [](double fact) { return std::abs(fact) < 1e15; })) {
      throw Error("{} is damaged: a view holds an impossible number", file.path().string());
    }
    const auto number = [&](size_t at) { return static_cast<float>(facts[at]); };
    const auto box = [&](size_t at) { return Box{number(at), number(at + 1), number(at + 2), number(at + 3)}; };
    View view{.frame = static_cast<int64_t>(facts[0]), .time = facts[1], .box = box(3), .clarity = number(2)};
    for (size_t at = kViewFacts; at + kBystanderFacts <= facts.size(); at += kBystanderFacts) {
      view.bystanders.push_back({static_cast<int>(std::llround(facts[at])), box(at + 1)});
    }
    const float* values = &descriptors[v * kDescriptorLength];
    view.descriptor = {{values, values + kOutlineLength}, {values + kOutlineLength, values + kDescriptorLength}};
    track.views.push_back(std::move(view));
  }
  if (track.views.empty()) throw Error("{} is damaged: a track has no views", file.path().string());
  return track;
}

std::string thumbnail_in(const TensorFile& file, int index) {
  return {std::from_range, file.values<uint8_t>(key_of(index, "jpeg"))};
}

std::vector<SeenTrack> whole_tracks_in(const fs::path& path) {
  const TensorFile file(path, kFormat);
  std::vector<SeenTrack> tracks;
  for (int index = 0; file.has(key_of(index, "number")); ++index)
    tracks.emplace_back(track_in(file, index)).thumbnail = thumbnail_in(file, index);
  return tracks;
}

}  // namespace

ViewStore::ViewStore(fs::path folder) : folder_(std::move(folder)) {
  if (std::error_code unknown; !fs::is_directory(folder_, unknown)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    int first = 0;
    if (std::string_view(std::from_chars(name.data(), name.data() + name.size(), first).ptr) == ".views") {
      files_[first] = entry.path();
    }
  }
}

void ViewStore::write(int first_id, std::span<const SeenTrack* const> tracks) {
  opened_.clear();
  for (auto file = files_.lower_bound(first_id); file != files_.end(); file = files_.erase(file))
    fs::remove(file->second);
  for (size_t start = 0; start < tracks.size(); start += kTracksInFile) {
    TensorFileWriter file(kFormat);
    for (size_t i = start; i < std::min(start + kTracksInFile, tracks.size()); ++i) {
      add_track(file, static_cast<int>(i - start), *tracks[i]);
    }
    const int first = first_id + static_cast<int>(start);
    file.write(files_[first] = folder_ / std::format("{:07}.views", first), Readers::owner);
  }
}

const std::pair<const int, fs::path>& ViewStore::file_of(int id) const {
  const auto after = files_.upper_bound(id);
  if (after == files_.begin()) throw Error("{} has no views of the track with id {}", folder_.string(), id);
  return *std::prev(after);
}

std::map<int, SeenTrack> ViewStore::read(std::vector<int> ids, const Progress& progress) const {
  std::ranges::sort(ids);
  std::map<int, SeenTrack> tracks;
  std::optional<TensorFile> file;
  for (const int id : ids) {
    const auto& [first, path] = file_of(id);
    if (!file || file->path() != path) {
      progress("reading the tracks", static_cast<double>(tracks.size()), static_cast<double>(ids.size()));
      file.emplace(path, kFormat);
    }
    tracks[id] = track_in(*file, id - first);
  }
  return tracks;
}

std::string ViewStore::thumbnail(int id) {
  const auto& [first, path] = file_of(id);
  if (opened_.size() >= kMostOpen) opened_.clear();
  return thumbnail_in(opened_.try_emplace(first, path, kFormat).first->second, id - first);
}

void ViewStore::change_thumbnails(const std::function<std::string(int, const std::string&)>& change) {
  opened_.clear();
  for (const auto& [first, path] : files_) {
    TensorFileWriter file(kFormat);
    bool changed = false;
    int index = 0;
    for (SeenTrack& track : whole_tracks_in(path)) {
      const std::string before = std::exchange(track.thumbnail, change(first + index, track.thumbnail));
      changed = changed || before != track.thumbnail;
      add_track(file, index++, track);
    }
    if (changed) file.write(path, Readers::owner);
  }
}

std::vector<std::pair<int, int>> ViewStore::set_aside_damaged(const Progress& progress) {
  std::vector<std::pair<int, int>> lost;
  for (const auto& [first, path] : files_) {
    progress("checking the tracks", 0, 0);
    load_or_set_aside(path, "Its tracks leave their groups; gather more, and name them.",
                      [&] { whole_tracks_in(path); });
    const auto next = files_.upper_bound(first);
    if (!fs::exists(path)) lost.emplace_back(first, next != files_.end() ? next->first : INT_MAX);
  }
  return lost;
}

}  // namespace stillwatch::pipeline
