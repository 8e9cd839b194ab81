#include "stillwatch/discover/gatherer.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "stillwatch/discover/outline.h"

namespace stillwatch::discover {
namespace {

constexpr size_t kMaxOpen = 256;
constexpr size_t kCandidates = 6;
constexpr size_t kViews = 3;
/// Longer than the tracker waits for what it has lost.
constexpr double kEndedSeconds = 15;
constexpr double kLongestOpenSeconds = 600;
/// Views whose clarity is within this share of the best are as good as it is.
constexpr float kAsClear = 0.85F;

std::string jpeg_of(const cv::Mat& rgb) {
  cv::Mat bgr;
  cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
  std::vector<uint8_t> bytes;
  cv::imencode(".jpg", bgr, bytes, {cv::IMWRITE_JPEG_QUALITY, 85});
  return {bytes.begin(), bytes.end()};
}

float clarity_of_candidate(const auto& candidate) { return candidate.view.clarity; }

}  // namespace

bool Gatherer::Open::wants(float clarity, double time) const {
  if (returned) return false;
  float best = 0;
  for (const Candidate& candidate : candidates) best = std::max(best, candidate.view.clarity);
  if (kAsClear * clarity > best) return true;
  // The wait grows with age, so that a long track costs little more than a short one.
  return clarity >= kAsClear * best && time - tried_at >= 0.15 + (time - born_at) / 8;
}

void Gatherer::Open::drop_one() {
  const auto [worst, best] = std::ranges::minmax_element(candidates, {}, clarity_of_candidate<Candidate>);
  if (worst->view.clarity < kAsClear * best->view.clarity) {
    candidates.erase(worst);
    return;
  }
  const auto gap_left_by = [&](size_t i) { return candidates[i + 1].view.time - candidates[i - 1].view.time; };
  size_t crowded = 1;
  for (size_t i = 2; i + 1 < candidates.size(); ++i) {
    if (gap_left_by(i) < gap_left_by(crowded)) crowded = i;
  }
  candidates.erase(candidates.begin() + static_cast<ptrdiff_t>(crowded));
}

std::vector<SeenTrack> Gatherer::add(const Located& located, const image::Picture& picture) {
  for (const Object& object : located.objects) {
    if (!object.track || (open_.size() >= kMaxOpen && !open_.contains(*object.track))) continue;
    Open& open = open_.try_emplace(*object.track, Open{.born_at = located.time}).first->second;
    open.seen_at = located.time;
    if (object.label) ++open.labels[*object.label];
    for (Candidate& candidate : open.candidates) candidate.cutout.take_ground(located, picture);
    const float clarity = clarity_of(object, located);
    if (!open.wants(clarity, located.time)) continue;
    open.tried_at = located.time;
    View view{.frame = located.frame, .time = located.time, .box = object.box, .clarity = clarity};
    for (const Object& other : located.objects) {
      if (other.track && &other != &object) view.bystanders.push_back({*other.track, other.box});
    }
    open.candidates.push_back({std::move(view), Cutout(picture, object.box)});
    if (open.candidates.size() > kCandidates) open.drop_one();
  }

  std::vector<SeenTrack> ended;
  const double patience = open_.size() >= kMaxOpen ? 0 : kEndedSeconds;
  const auto is_gone = [&](const auto& entry) { return located.time - entry.second.seen_at > patience; };
  for (auto& entry : open_) {
    auto& [number, open] = entry;
    if (!open.returned && (is_gone(entry) || located.time - open.born_at > kLongestOpenSeconds)) {
      ended.push_back(close(number, open));
    }
  }
  std::erase_if(open_, is_gone);
  return ended;
}

std::vector<SeenTrack> Gatherer::finish() {
  std::vector<SeenTrack> ended;
  for (auto& [number, open] : std::exchange(open_, {})) {
    if (!open.returned) ended.push_back(close(number, open));
  }
  return ended;
}

SeenTrack Gatherer::close(int number, Open& open) const {
  open.returned = true;
  std::vector<Candidate> candidates = std::exchange(open.candidates, {});
  const float best = std::ranges::max(candidates, {}, clarity_of_candidate<Candidate>).view.clarity;
  std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.view.clarity < kAsClear * best; });
  const auto lacks_ground = [](const Candidate& candidate) { return candidate.cutout.ground.empty(); };
  if (!std::ranges::all_of(candidates, lacks_ground)) std::erase_if(candidates, lacks_ground);
  for (auto& [view, cutout] : candidates) view.descriptor.outline = outline_of(cutout);

  // The best views are the most typical. The largest is often two objects, or one that its box has slipped off.
  std::multimap<float, Candidate*> by_distance;
  for (Candidate& candidate : candidates) {
    float distance = 0;
    for (const Candidate& other : candidates) {
      distance += distance_between(candidate.view.descriptor.outline, other.view.descriptor.outline);
    }
    by_distance.emplace(distance / candidate.view.clarity, &candidate);
  }

  SeenTrack track{.number = number, .thumbnail = jpeg_of(by_distance.begin()->second->cutout.pixels)};
  for (const auto& [distance, candidate] : by_distance) {
    if (track.views.size() == kViews) break;
    candidate->view.descriptor.look = describer_->look_of(candidate->cutout);
    track.views.push_back(std::move(candidate->view));
  }
  const auto usual = std::ranges::max_element(open.labels, {}, [](const auto& label) { return label.second; });
  if (usual != open.labels.end()) track.label = usual->first;
  return track;
}

}  // namespace stillwatch::discover
