#include "stillwatch/discover/track.h"

#include <cmath>
#include <map>
#include <opencv2/core.hpp>
#include <opencv2/core/hal/hal.hpp>

namespace stillwatch::discover {

Descriptor typical_of(const SeenTrack& track) {
  Descriptor mean = track.views.front().descriptor;
  if (track.views.size() < 2) return mean;
  const Descriptor& second = track.views[1].descriptor;
  cv::addWeighted(mean.outline, 0.5, second.outline, 0.5, 0, mean.outline);
  cv::addWeighted(mean.look, 0.5, second.look, 0.5, 0, mean.look);
  return mean;
}

std::optional<std::string> agreed_label(std::span<const SeenTrack* const> tracks) {
  std::map<std::optional<std::string>, size_t> counts;
  for (const SeenTrack* track : tracks) {
    if (10 * ++counts[track->label] >= 9 * tracks.size()) return track->label;
  }
  return std::nullopt;
}

float distance_between(std::span<const float> a, std::span<const float> b) {
  return std::sqrt(cv::hal::normL2Sqr_(a.data(), b.data(), static_cast<int>(a.size())));
}

}  // namespace stillwatch::discover
