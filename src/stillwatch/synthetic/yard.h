#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "stillwatch/core/geometry.h"
#include "stillwatch/synthetic/sprite.h"

namespace stillwatch::synthetic {

/// Where an actor's centre is at a time, in fractions of the frame.
struct Waypoint {
  double time = 0;
  Point place;
};

/// An object that goes straight from waypoint to waypoint, and exists from the first to the last.
struct Actor {
  Kind kind = Kind::cart;
  float length = 0.15F;  ///< As a fraction of the frame's height.
  float angle = 0;
  float light = 1;
  std::vector<Waypoint> path;
};

/// Five actors that travel, cross, stop and leave, over 20 seconds.
std::vector<Actor> standard_actors();

struct YardOptions {
  Size size{960, 540};
  double frame_rate = 10;
  double seconds = 20;
  float noise = 3;  ///< The sensor's deviation, in grey levels.
  uint64_t seed = 1;
  std::vector<Actor> actors = standard_actors();
};

/// A rendered scene with exact ground truth, for the demo and the tests. The same options give the same pixels.
class Yard {
 public:
  struct Seen {
    int actor;
    Box box;
  };

  explicit Yard(YardOptions options = {});

  const YardOptions& options() const { return options_; }
  int frames() const { return static_cast<int>(options_.seconds * options_.frame_rate); }
  double time_of(int frame) const { return frame / options_.frame_rate; }
  /// 8-bit RGB.
  cv::Mat render(int frame) const;
  /// The actors that are at least half within the frame.
  std::vector<Seen> truth(int frame) const;

 private:
  std::optional<Box> box_of(int actor, int frame) const;

  YardOptions options_;
  cv::Mat ground_;
  /// Twice the frame's size; each frame takes its noise from another part.
  cv::Mat noise_;
  std::vector<cv::Mat> sprites_;
};

}  // namespace stillwatch::synthetic
