#include "stillwatch/discover/namer.h"

#include <cmath>
#include <utility>

#include "stillwatch/discover/outline.h"
#include "stillwatch/discover/view.h"

namespace stillwatch::discover {
namespace {

constexpr double kForgetSeconds = 60;
/// The wait after a track's first view. Each later one is kWaitGrowth times as long.
constexpr double kFirstWait = 0.7;
constexpr double kWaitGrowth = 3;

}  // namespace

bool Namer::Verdict::is_due(double time, bool clear, bool reported) const {
  if (clear && clear_views == 0) return true;
  // A poor view is taken only for a report that has nothing better to go by.
  if (!clear && (clear_views > 0 || !reported)) return false;
  if (views == 0) return true;
  return time - described_at >= kFirstWait * std::pow(kWaitGrowth, (clear ? clear_views : views) - 1);
}

std::optional<int> Namer::Verdict::winner() const {
  if (votes.empty()) return std::nullopt;
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

std::optional<int> Namer::recognise(const Object& object, const image::Picture& picture) const {
  const cv::Mat cutout = cut_out(picture, object.box);
  Descriptor descriptor{.outline = outline_of(cutout, object.box)};
  const std::optional<int> name = recogniser_->recognise(descriptor, object.label);
  if (name || !recogniser_->needs_look()) return name;
  descriptor.look = describer_->look_of(cutout, object.box);
  return recogniser_->recognise(descriptor, object.label);
}

void Namer::name(Located& located, const image::Picture& picture, bool reported,
                 const std::shared_ptr<const Recogniser>& recogniser) {
  if (std::exchange(recogniser_, recogniser) != recogniser) verdicts_.clear();
  if (recogniser->names().empty()) return;
  std::erase_if(verdicts_, [&](const auto& entry) { return located.time - entry.second.seen_at > kForgetSeconds; });

  std::vector<Object> kept;
  for (const Object& object : located.objects) {
    Verdict untracked;
    Verdict& verdict = object.track ? verdicts_[*object.track] : untracked;
    verdict.seen_at = located.time;
    const float clarity = clarity_of(object, located);
    if (verdict.is_due(located.time, clarity >= kClear, reported)) {
      const std::optional<int> name = recognise(object, picture);
      // A poor view of a known thing is often unfamiliar, so that says less than a match does.
      verdict.votes[name] += clarity * (name ? 1 : 0.6F);
      ++verdict.views;
      verdict.clear_views += clarity >= kClear ? 1 : 0;
      verdict.described_at = located.time;
    }
    const std::optional<int> name = verdict.winner();
    if (name && recogniser->names()[*name] == kIgnore) continue;
    kept.push_back(object);
    if (name) kept.back().label = recogniser->names()[*name];
  }
  located.objects = std::move(kept);
}

}  // namespace stillwatch::discover
