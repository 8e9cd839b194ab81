#include "stillwatch/pipeline/calibration/frames.h"

#include <algorithm>
#include <cmath>

#include "stillwatch/core/error.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/pipeline/batch/bad_inputs.h"

namespace stillwatch::pipeline {
namespace {

constexpr int kMostFrames = 1000;
constexpr Size kZoomSize{320, 320};

/// The share of `total` that falls to one of `parts`.
int share_of(int total, size_t part, size_t parts) {
  return static_cast<int>((total * (part + 1) + parts - 1) / parts - (total * part + parts - 1) / parts);
}

Views views_of(const image::Picture& picture, Size whole_size, size_t index) {
  const Size size = picture.size();
  const int side = std::max(std::min(size.width, size.height) / 2, 1);
  // A low-discrepancy sequence (R2): the crops spread evenly however many are taken.
  const auto place = [&](double step, int room) { return static_cast<int>(std::fmod(0.5 + index * step, 1) * room); };
  const cv::Rect part(place(0.7548777, size.width - side), place(0.5698403, size.height - side), side, side);
  return {picture.rgb(whole_size).clone(), picture.rgb_part(part, kZoomSize).clone()};
}

/// The frames a second that spread `count` frames over the file.
double rate_for(const std::string& file, const FrameSampling& sampling, int count) {
  if (media::is_still_name(file) || !std::filesystem::is_regular_file(file)) return 1;
  const double length = std::min(media::Reader(file).duration(), sampling.end) - sampling.start;
  return length > 0 ? count / length : 1;
}

}  // namespace

void FrameSampling::check() const {
  require(!inputs.empty(), "there is no input");
  require(frames >= 2 && frames <= kMostFrames, "`frames` must be from 2 to {}", kMostFrames);
  media::ReadOptions{.start = start, .end = end}.check();
}

std::vector<Views> sample_views(const FrameSampling& sampling, Size whole_size, const Progress& progress) {
  sampling.check();
  std::vector<Views> views;
  const auto read = [&](const std::string& file, int count) {
    media::Reader reader(file,
                         {.rates = {rate_for(file, sampling, count)}, .start = sampling.start, .end = sampling.end});
    for (int i = 0; i < count; ++i) {
      const std::optional<image::Frame> frame = reader.next();
      if (!frame) break;
      views.push_back(views_of(*frame->picture, whole_size, views.size()));
      progress("reading frames", static_cast<double>(views.size()), sampling.frames);
    }
  };
  for (size_t i = 0; i < sampling.inputs.size(); ++i) {
    const std::vector<std::string> files = media::expand_inputs({sampling.inputs[i]});
    BadInputs bad(files.size());
    for (size_t f = 0; f < files.size(); ++f) {
      const int count = share_of(share_of(sampling.frames, i, sampling.inputs.size()), f, files.size());
      if (count > 0) bad.attempt(f, [&] { read(files[f], count); });
    }
    bad.skip();
  }
  return views;
}

}  // namespace stillwatch::pipeline
