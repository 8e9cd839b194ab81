#pragma once

#include <vector>

#include "stillwatch/track/motion/motion_sensor.h"

namespace stillwatch::track {

struct Blob {
  Box box;
  /// How many times sharper the picture is along its outline than the background.
  float edge = 0;
};

/// The connected components of the foreground outside `explained`, without their shadows, largest first. A component
/// through which the background's texture shows is only light or shade, and is left out, as is the ghost of something
/// that has gone.
std::vector<Blob> find_blobs(const Motion& motion, const Planes& background, const std::vector<Box>& explained);

}  // namespace stillwatch::track
