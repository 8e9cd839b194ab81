#include "stillwatch/discover/namer.h"

#include <cmath>
#include <utility>

#include "stillwatch/discover/outline.h"

namespace stillwatch::discover {
namespace {

constexpr double kForgetSeconds = 15;
/// The wait after a track's first view, with a name and without. Each later one is kWaitGrowth times as long.
constexpr double kWaitWhenNamed = 4;
constexpr double kFirstWait = 0.7;
constexpr double kWaitGrowth = 3;
/// A poor view of a known object often goes unrecognised, so that counts for less than a match.
constexpr float kUnfamiliarWeight = 0.6F;

}  // namespace

bool Namer::Tally::is_due(double time, bool clear) const {
  if (clear && clear_views == 0) return true;
  // A poor view is taken only while there is nothing better to go by.
  if (!clear && clear_views > 0) return false;
  if (views == 0) return true;
  const double first_wait = winner() ? kWaitWhenNamed : kFirstWait;
  return time - described_at >= first_wait * std::pow(kWaitGrowth, (clear ? clear_views : views) - 1);
}

std::optional<int> Namer::Tally::winner() const {
  if (votes.empty()) return std::nullopt;
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

std::optional<int> Namer::recognise(const Cutout& cutout, const std::optional<std::string>& label) const {
  return recogniser_->recognise(outline_of(cutout), label, [&] { return describer_->look_of(cutout); });
}

void Namer::judge(Tally& tally, const Object& object, const Located& located, const image::Picture& picture) const {
  if (tally.unrecognised && tally.unrecognised->take_ground(located, picture)) {
    if (const std::optional<int> name = recognise(*tally.unrecognised, object.label)) {
      tally.votes[std::nullopt] -= kUnfamiliarWeight * kClear;
      tally.votes[name] += 1;
    }
    tally.unrecognised.reset();
  }
  const float clarity = clarity_of(object, located);
  const bool clear = clarity >= kClear;
  if (!tally.is_due(located.time, clear)) return;
  Cutout cutout(picture, object.box);
  const std::optional<int> name = recognise(cutout, object.label);
  tally.votes[name] += clarity * (name ? 1 : kUnfamiliarWeight);
  ++tally.views;
  tally.clear_views += clear ? 1 : 0;
  tally.described_at = located.time;
  if (clear && !name && !tally.unrecognised) tally.unrecognised = std::move(cutout);
}

void Namer::name(Located& located, const image::Picture& picture, const std::shared_ptr<const Recogniser>& recogniser) {
  if (std::exchange(recogniser_, recogniser) != recogniser) tallies_.clear();
  if (recogniser->names().empty()) return;
  std::erase_if(tallies_, [&](const auto& entry) { return located.time - entry.second.seen_at > kForgetSeconds; });

  std::vector<Object> kept;
  for (const Object& object : located.objects) {
    Tally untracked;
    Tally& tally = object.track ? tallies_[*object.track] : untracked;
    tally.seen_at = located.time;
    judge(tally, object, located, picture);
    const std::optional<int> name = tally.winner();
    if (name && recogniser->names()[*name] == kIgnore) continue;
    kept.push_back(object);
    if (!name || object.label == recogniser->names()[*name]) continue;
    kept.back().detected_as = std::exchange(kept.back().label, recogniser->names()[*name]);
  }
  located.objects = std::move(kept);
}

}  // namespace stillwatch::discover
