#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "stillwatch/service/cameras/site.h"

namespace stillwatch::service {

/// Passes the cameras' analysed frames to a callback, on a thread of its own. When the callback is slow it misses
/// frames, and never holds a camera up.
class FrameObserver {
 public:
  struct Look {
    CameraState state;
    image::Frame frame;  ///< With the privacy masks black.
    bool first = false;  ///< Tracks and times start anew.
  };
  using Wants = std::function<bool(const CameraConfig&)>;
  /// Called several times a second with what is new from the wanted cameras that are online, which may be nothing.
  /// The Progress throws once the FrameObserver ends.
  using Round = std::function<void(const std::vector<Look>&, const Progress&)>;

  FrameObserver(const Site& site, Wants wants, Round round);

 private:
  std::jthread thread_;
};

/// Throws once `stop` is requested, which ends a long job.
Progress until_stopped(std::stop_token stop);

}  // namespace stillwatch::service
