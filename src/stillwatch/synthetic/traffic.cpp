#include "stillwatch/synthetic/traffic.h"

#include <array>
#include <opencv2/core.hpp>

namespace stillwatch::synthetic {

YardOptions traffic(const std::map<Kind, int>& counts, uint64_t seed) {
  constexpr int lanes = 4;
  cv::RNG random(seed);
  YardOptions yard{.size = {640, 360}, .seconds = 0, .seed = seed, .actors = {}};
  for (const auto& [kind, count] : counts) yard.actors.insert(yard.actors.end(), count, Actor{.kind = kind});
  for (int i = static_cast<int>(yard.actors.size()); i > 1; --i)
    std::swap(yard.actors[i - 1], yard.actors[random.uniform(0, i)]);

  std::array<double, lanes> free_at{};
  free_at.fill(1);
  for (Actor& actor : yard.actors) {
    actor.length = random.uniform(0.09F, 0.19F);
    actor.angle = random.uniform(0.0F, 360.0F);
    actor.light = random.uniform(0.7F, 1.2F);
    const auto lane = std::ranges::min_element(free_at) - free_at.begin();
    const float y = (lane + 0.5F) / lanes + random.uniform(-0.01F, 0.01F);
    const float from = lane % 2 == 0 ? -0.08F : 1.08F;
    const double start = free_at[lane] + random.uniform(0.0, 0.8);
    const double seconds = random.uniform(5.0, 7.0);
    actor.path = {{start, {from, y}}, {start + seconds, {1 - from, y}}};
    // Halfway across, it is too far ahead for the next to catch up.
    free_at[lane] = start + seconds / 2;
    yard.seconds = std::max(yard.seconds, start + seconds + 0.5);
  }
  return yard;
}

}  // namespace stillwatch::synthetic
