#include "stillwatch/track/identity.h"

#include <algorithm>

namespace stillwatch::track {
namespace {

/// For this long the detector may give one object two boxes.
constexpr double kTwinSeconds = 0.5;

}  // namespace

void learn_appearances(Tracks& tracks, const Motion& motion) {
  for (Track& track : tracks) {
    if (!track.is_reported() || (track.state == State::parked && track.appearance)) continue;
    const bool is_covered = std::ranges::any_of(tracks, [&](const Track& other) {
      return &other != &track && other.state == State::moving && share_inside(track.box(), other.box()) > 0.1F;
    });
    if (!track.appearance) {
      track.appearance = appearance_in(motion, track.box());
    } else if (!is_covered && track.measured_at == motion.time) {
      track.appearance->move_towards(appearance_in(motion, track.box()), 0.15F);
    }
  }
}

int inherit_id(const Track& track, Tracks& tracks, const Motion& motion) {
  std::optional<Appearance> appearance;
  Track* best = nullptr;
  float least = 1;
  for (Track& other : tracks) {
    if (other.id == 0 || other.is_reported() || !other.appearance) continue;
    const bool seen_apart = other.history.detections == 0 || other.history.seen_at >= track.born_at + kTwinSeconds;
    if (track.id != 0 && seen_apart) continue;
    const float reach = size_of(track.box()) * (1.3F + 0.7F * static_cast<float>(motion.time - other.measured_at));
    if (!appearance) appearance = appearance_in(motion, track.box());
    const float cost = std::hypot(length_of(step_between(other.box(), track.box())) / reach,
                                  0.8F * other.appearance->distance_to(*appearance));
    if (cost < least) std::tie(least, best) = std::pair(cost, &other);
  }
  return best != nullptr ? std::exchange(best->id, 0) : 0;
}

}  // namespace stillwatch::track
