#pragma once

#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// Carries tracks from one look to the next by template tracking, or by their velocity where that fails.
class Follower {
 public:
  Follower(const Parameters& parameters, ThreadPool& pool) : parameters_(parameters), pool_(pool) {}

  void follow(Tracks& tracks, const Motion& motion);

 private:
  void follow_mover(Track& track, std::vector<Box> others, const Motion& motion);
  void follow_parked(Track& track, const std::vector<Box>& others, const Motion& motion);
  std::optional<Box> search(const Track& track, const std::vector<Box>& others, const Motion& motion);

  const Parameters& parameters_;
  ThreadPool& pool_;
  TemplateTracker template_tracker_;
};

/// Moves a track by a step that was measured with this deviation, and counts that as travel.
void take_step(Track& track, const Box& to, float noise, const Motion& motion, const Parameters& parameters);

}  // namespace stillwatch::track
