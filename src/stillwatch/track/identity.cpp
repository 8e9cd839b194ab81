#include "stillwatch/track/identity.h"

#include <algorithm>

namespace stillwatch::track {
namespace {

/// For this long after two objects part, either may turn out to be the other.
constexpr float kDoubtSeconds = 1.2F;
/// How much better the swapped looks must fit.
constexpr float kSwapMargin = 0.3F;
/// For this long the detector may give one object two boxes.
constexpr double kTwinSeconds = 0.5;

/// Notes who is next to whom, and returns the looks of each track that stands clear enough to be judged.
std::vector<std::optional<Appearance>> note_meetings(Tracks& tracks, const Motion& motion) {
  std::vector<std::optional<Appearance>> looks(tracks.size());
  for (size_t i = 0; i < tracks.size(); ++i) {
    Track& track = tracks[i];
    if (!track.is_reported() || (track.parked && track.appearance)) continue;
    std::erase_if(track.met, [&](const auto& meeting) { return motion.time - meeting.second > kDoubtSeconds; });
    float covered = 0;
    for (const Track& other : tracks) {
      if (&other == &track || other.id == 0 || other.parked) continue;
      const float shared = share_inside(track.box, other.box);
      if (other.is_reported()) covered += shared;
      if (shared > 0.1F) track.met[other.id] = motion.time;
    }
    if (!track.appearance || (covered < 0.15F && track.fitted_at == motion.time))
      looks[i] = appearance_in(motion, track.box);
    if (!track.appearance) track.appearance = looks[i];
  }
  return looks;
}

}  // namespace

void check_identities(Tracks& tracks, const Motion& motion) {
  const std::vector<std::optional<Appearance>> looks = note_meetings(tracks, motion);
  for (size_t i = 0; i < tracks.size(); ++i) {
    if (!looks[i]) continue;
    Track& track = tracks[i];
    if (track.met.empty()) track.appearance->move_towards(*looks[i], 0.15F);
    for (size_t j = 0; j < tracks.size(); ++j) {
      Track& other = tracks[j];
      if (j == i || !track.met.contains(other.id) || !other.appearance || (!looks[j] && other.is_reported())) continue;
      const auto gain = [&](const Appearance& look, const Track& own, const Track& rival) {
        return own.appearance->distance_to(look) - rival.appearance->distance_to(look);
      };
      const float total = gain(*looks[i], track, other) + (looks[j] ? gain(*looks[j], other, track) : 0);
      if (total < kSwapMargin) continue;
      std::swap(track.id, other.id);
      std::swap(track.appearance, other.appearance);
      std::swap(track.met, other.met);
      break;
    }
  }
}

int inherit_id(const Track& track, Tracks& tracks, const Motion& motion) {
  std::optional<Appearance> appearance;
  Track* best = nullptr;
  float least = 1;
  for (Track& other : tracks) {
    if (other.id == 0 || other.parked || other.is_reported() || !other.appearance) continue;
    const bool seen_apart = other.history.detections == 0 || other.history.seen_at >= track.born_at + kTwinSeconds;
    if (track.id != 0 && seen_apart) continue;
    const float reach = other.whole_size * (1.3F + 0.7F * static_cast<float>(motion.time - other.fitted_at));
    if (!appearance) appearance = appearance_in(motion, track.box);
    const float cost = std::hypot(length_of(step_between(other.box, track.box)) / reach,
                                  0.8F * other.appearance->distance_to(*appearance));
    if (cost < least) std::tie(least, best) = std::pair(cost, &other);
  }
  return best != nullptr ? std::exchange(best->id, 0) : 0;
}

}  // namespace stillwatch::track
