#pragma once

#include <optional>

#include "stillwatch/media/ffmpeg.h"

namespace stillwatch::media {

/// Stretches the levels of one stream of 16-bit grey. A radiometric thermal camera uses a few of their thousandths,
/// which at 8 bits would be flat grey. The window holds still while the scene stays in it, so that nothing seems to
/// change.
class LevelWindow {
 public:
  /// Leaves any other frame alone, and one that uses its range well.
  void apply(AVFrame& frame);

 private:
  struct Levels {
    double centre = 0;
    double width = 0;
  };
  std::optional<Levels> window_;
};

}  // namespace stillwatch::media
