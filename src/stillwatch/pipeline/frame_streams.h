#pragma once

#include <generator>
#include <string>

#include "stillwatch/core/progress.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/scene/frame_pair.h"

// An input's frames as ranges. Each frame is decoded only when the loop asks for it. What is passed by reference or
// pointer must outlive the range.

namespace stillwatch::pipeline {

/// The frames that `reader` has left. The time spent reading, and not the caller's, goes to `times` as "decode".
std::generator<image::Frame> frames_of(media::Reader& reader, StageTimes* times = nullptr);

/// The same, and reports each frame's time to `progress` under `name`, out of the file's length or `end`. A camera
/// reports nothing: a Progress stops a job by throwing, but stopping a camera is no failure, so that is left to
/// ReadOptions::cancelled.
std::generator<image::Frame> frames_with_progress(media::Reader& reader, std::string name, double end,
                                                  const Progress& progress, StageTimes* times = nullptr);

/// The pairs that `sampler` picks from `frames`.
std::generator<scene::FramePair> pairs_of(std::generator<image::Frame> frames, scene::FramePairSampler sampler);

}  // namespace stillwatch::pipeline
