#include "stillwatch/pipeline/frame_streams.h"

#include <algorithm>
#include <optional>
#include <utility>

// GCC inlines std::generator's operator new and not its operator delete, and then takes them for a mismatch.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"

namespace stillwatch::pipeline {

std::generator<image::Frame> frames_of(media::Reader& reader, StageTimes* times) {
  const auto next = [&] {
    if (times == nullptr) return reader.next();
    const auto timing = times->measure("decode");
    return reader.next();
  };
  while (std::optional<image::Frame> frame = next()) co_yield std::move(*frame);
}

std::generator<image::Frame> frames_with_progress(media::Reader& reader, std::string name, double end,
                                                  const Progress& progress, StageTimes* times) {
  for (image::Frame&& frame : frames_of(reader, times)) {
    if (!reader.is_live()) progress(name, frame.time, std::min(reader.duration(), end));
    co_yield std::move(frame);
  }
}

std::generator<scene::FramePair> pairs_of(std::generator<image::Frame> frames, scene::FramePairSampler sampler) {
  for (const image::Frame& frame : frames) {
    if (std::optional<scene::FramePair> pair = sampler.add(frame)) co_yield std::move(*pair);
  }
}

}  // namespace stillwatch::pipeline

#pragma GCC diagnostic pop
