#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch::discover {

struct Descriptor {
  std::vector<float> outline;  ///< See outline_of().
  std::vector<float> look;     ///< See Describer.
};

/// Another track in the frame of a view.
struct Bystander {
  int track = 0;
  Box box;
};

/// An object in one frame.
struct View {
  int64_t frame = 0;
  double time = 0;
  Box box;
  float clarity = 0;
  std::vector<Bystander> bystanders;
  Descriptor descriptor;
};

/// What is kept of a track.
struct SeenTrack {
  int number = 0;
  /// What the detector called it most often.
  std::optional<std::string> label;
  /// At least one, the best first.
  std::vector<View> views;
  /// An image file of the best view's cut-out.
  std::string thumbnail;
};

/// The mean of a track's two best views.
Descriptor typical_of(const SeenTrack& track);

/// What the detector called nearly all of the tracks, if anything.
std::optional<std::string> agreed_label(std::span<const SeenTrack* const> tracks);

float distance_between(std::span<const float> a, std::span<const float> b);

}  // namespace stillwatch::discover
