#include "stillwatch/service/cameras/snapshots.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "stillwatch/discover/view.h"
#include "stillwatch/service/cameras/view.h"

namespace stillwatch::service {
namespace {

constexpr int kSnapshotSide = 640;
/// These two bound what better views cost to encode.
constexpr float kClearlyBetter = 1.25F;
constexpr double kSecondsBetweenPortraits = 1;

}  // namespace

std::vector<Object> Snapshots::take_subjects(const std::vector<events::Event>& events, const Located& located) {
  std::set<int> alarming;
  std::set<int> without_picture;
  for (const events::Event& event : events) {
    if (event.object && !event.alarms.empty()) alarming.insert(*event.object->track);
    if (event.object && !portraits_.contains(*event.object->track)) without_picture.insert(*event.object->track);
  }
  std::vector<Object> subjects;
  const bool may_improve = located.time >= taken_at_ + kSecondsBetweenPortraits;
  for (const Object& object : located.objects) {
    const int track = object.track.value_or(0);
    const bool must = alarming.contains(track) || without_picture.contains(track);
    if (!must && !(may_improve && portraits_.contains(track))) continue;
    const float best = kClearlyBetter * portraits_[track].quality;
    const float if_clear = std::sqrt(object.box.area()) * (object.label ? 1.5F : 1);
    const float quality = if_clear > best ? if_clear * discover::clarity_of(object, located) : 0;
    if (!must && quality <= best) continue;
    portraits_[track].quality = alarming.contains(track) ? HUGE_VALF : quality;
    subjects.push_back(object);
  }
  return subjects;
}

std::vector<std::shared_ptr<const std::string>> Snapshots::choose(const std::vector<events::Event>& events,
                                                                  const pipeline::CameraView& view,
                                                                  const events::Layout& layout, StageTimes& times) {
  if (std::exchange(privacy_, layout.privacy) != layout.privacy) portraits_.clear();
  if (!view.picture || layout.privacy_unknown) return {};
  const Located& located = view.located;
  const std::vector<Object> subjects = take_subjects(events, located);
  const bool is_needed = std::ranges::any_of(events, [](const events::Event& event) { return !event.object; });
  std::shared_ptr<const std::string> jpeg;
  if (is_needed || !subjects.empty()) {
    const auto timing = times.measure("snapshot");
    jpeg = std::make_shared<std::string>(jpeg_of(*view.picture, layout, kSnapshotSide, subjects));
    taken_at_ = located.time;
  }
  for (const Object& object : subjects) portraits_[*object.track].unstored = jpeg;

  std::vector<std::shared_ptr<const std::string>> snapshots;
  for (const events::Event& event : events) {
    const auto portrait = event.object ? portraits_.find(*event.object->track) : portraits_.end();
    snapshots.push_back(!event.object                  ? jpeg
                        : portrait != portraits_.end() ? std::exchange(portrait->second.unstored, nullptr)
                                                       : nullptr);
    if (event.kind == events::Kind::left && portrait != portraits_.end()) portraits_.erase(portrait);
  }
  return snapshots;
}

}  // namespace stillwatch::service
