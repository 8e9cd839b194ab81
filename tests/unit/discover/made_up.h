#pragma once

#include <opencv2/core.hpp>

#include "stillwatch/discover/describer.h"
#include "stillwatch/discover/outline.h"
#include "stillwatch/discover/track.h"

namespace stillwatch::discover {

/// A descriptor near the place of `kind`, which lies 1.4 from every other. Two of one kind lie about 1.4 `spread`
/// apart.
inline Descriptor made_up_descriptor(int kind, float spread, cv::RNG& random) {
  const auto point = [&](int length) {
    std::vector<float> values(length);
    random.fill(values, cv::RNG::NORMAL, 0, spread / std::sqrt(length));
    values[kind] += 1;
    values.back() = 0;  // As for an outline that was traced.
    return values;
  };
  return {point(kOutlineLength), point(kLookLength)};
}

/// So many tracks of each kind in turn, numbered from `first`.
inline std::vector<SeenTrack> made_up_tracks(const std::vector<int>& counts, int first = 1, float spread = 0.08F) {
  cv::RNG random(first);
  std::vector<SeenTrack> tracks;
  for (int kind = 0; kind < std::ssize(counts); ++kind) {
    for (int i = 0; i < counts[kind]; ++i) {
      const View view{.frame = kind, .box = {1, 2, 30, 40}, .descriptor = made_up_descriptor(kind, spread, random)};
      tracks.push_back({.number = first++, .views = {view}, .thumbnail = "picture"});
    }
  }
  return tracks;
}

}  // namespace stillwatch::discover
