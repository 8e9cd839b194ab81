#include "stillwatch/pipeline/camera/resumption.h"

#include <opencv2/imgcodecs.hpp>

#include "stillwatch/core/assignment.h"

namespace stillwatch::pipeline {
namespace {

using enum ViewComparison::Verdict;

/// Cameras take turns at the detector, so its first look at one may be this late.
constexpr double kResumeSeconds = 60;
/// After a longer gap, whatever moves where something moved is another thing.
constexpr double kSecondsToFollow = 10;

/// From 0, for another thing, to 1.
float closeness(const Object& object, Size size, const events::TrackState& track, double time) {
  if (object.label && track.object.label && object.is_a("person") != track.object.is_a("person")) return 0;
  const Box box = object.box.rescaled(size, track.size);
  const Box& last = track.object.box;
  const auto gap = static_cast<float>(time - track.seen_at);
  if (!track.travelled || gap > kSecondsToFollow)
    return iou(box, last) > (track.travelled ? 0.6F : 0.3F) ? iou(box, last) : 0;
  const Box expected = last.moved(gap * track.object.velocity.x, gap * track.object.velocity.y);
  const float slack = 0.5F * std::sqrt(last.area());
  const float overlap = std::max(iou(box, last), iou(box.grown(slack, slack), expected.grown(slack, slack)));
  return overlap > 0.3F ? overlap : 0;
}

}  // namespace

Resumption::Resumption(RememberedView view) : view_(std::move(view)) {
  if (view_.jpeg) pixels_ = cv::imdecode(std::vector<uint8_t>(std::from_range, *view_.jpeg), cv::IMREAD_COLOR_RGB);
}

std::vector<Object> Resumption::still_standing(const Tracks& tracks, const image::Picture& masked) const {
  std::vector<Object> standing;
  if (pixels_.empty()) return standing;
  const ViewComparison comparison(pixels_, masked);
  for (const auto& [id, track] : tracks) {
    if (!view_.shows(track) || comparison.at(track.object.box.rescaled(track.size, {1, 1})) > alike) continue;
    standing.push_back(track.object);
    standing.back().box = track.object.box.rescaled(track.size, masked.size());
  }
  return standing;
}

std::set<int> Resumption::identify(Located& located, double time, const Tracks& tracks, const image::Picture& masked) {
  began_ = began_.value_or(time);
  if (time > *began_ + kResumeSeconds) pixels_.release();
  std::vector<Object*> fresh;
  std::set<int> present;
  for (Object& object : located.objects) {
    if (!object.track) continue;
    if (earlier_ids_.contains(*object.track)) object.track = earlier_ids_[*object.track];
    present.insert(*object.track);
    if (!tracks.contains(*object.track)) fresh.push_back(&object);
  }
  std::vector<const events::TrackState*> awaited;
  for (const auto& [id, track] : tracks) {
    if (track.awaited && !present.contains(id)) awaited.push_back(&track);
  }
  std::optional<ViewComparison> comparison;
  const auto verdict_on = [&](const Box& box, Size size) {
    if (pixels_.empty()) return unsure;
    if (!comparison) comparison.emplace(pixels_, masked);
    return comparison->at(box.rescaled(size, {1, 1}));
  };
  const auto gain = [&](int i, int j) {
    const events::TrackState& track = *awaited[j];
    const float near = closeness(*fresh[i], located.size, track, time);
    // Another car may have taken its place. Someone who waits there looks different from one moment to the next.
    const bool fidgets = track.object.is_a("person") && time < track.in_view.until + kResumeSeconds;
    return near > 0 && view_.shows(track) && !fidgets && verdict_on(track.object.box, track.size) == different ? 0
                                                                                                               : near;
  };
  for (const auto [i, j] : best_assignment(std::ssize(fresh), std::ssize(awaited), gain)) {
    earlier_ids_[*fresh[i]->track] = *awaited[j]->object.track;
    fresh[i]->track = awaited[j]->object.track;
  }
  std::set<int> stood_there;
  for (const Object* object : fresh) {
    if (!tracks.contains(*object->track) && object->source == Source::network &&
        verdict_on(object->box, located.size) <= alike)
      stood_there.insert(*object->track);
  }
  return stood_there;
}

}  // namespace stillwatch::pipeline
