#include "stillwatch/pipeline/flow_job.h"

#include <optional>

#include "stillwatch/core/error.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/flow/farneback.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/media/picture_limits.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/batch/bad_inputs.h"
#include "stillwatch/pipeline/formats/flow_files.h"
#include "stillwatch/pipeline/frame_streams.h"

namespace stillwatch::pipeline {

void run_job(const FlowJob& job, const std::function<void(const FlowPair&)>& sink, const Progress& progress) {
  require(!job.inputs.empty(), "flow needs an input");
  job.read.check();
  flow::Farneback farneback(job.options, job.instruction_set);
  ThreadPool pool(job.read.threads);
  const std::vector<std::string> inputs = media::expand_inputs(job.inputs);
  std::optional<FlowFiles> files;
  if (!job.output.empty()) files.emplace(job.output);

  int64_t pairs = 0;
  int64_t stills = 0;
  const auto process = [&](size_t i) {
    const std::string name = media::redacted(inputs[i]);
    ++stills;  // One that cannot be read keeps its number.
    media::Reader reader(inputs[i], job.read);
    if (!reader.is_still()) stills = 0;
    if (stills <= 1) farneback.restart();
    for (const image::Frame& frame : frames_of(reader)) {
      if (reader.is_still()) {
        progress("flow", i, inputs.size());
      } else if (!reader.is_live()) {
        progress(name, frame.time, std::min(reader.duration(), job.read.end));
      }
      const Size size = frame.picture->size();
      media::check_picture_size(name, size, limits::kFramePixels);
      const cv::Mat grey = frame.picture->grey(size);
      const double start = wall_seconds();
      const flow::Field* field = farneback.next(flow::view_of(grey), pool);
      const double seconds = wall_seconds() - start;
      if (field == nullptr) continue;
      if (files) files->add(*field);
      sink({++pairs, name, stills > 0 ? stills - 1 : frame.index, frame.time, size, statistics_of(*field), seconds});
    }
  };
  BadInputs bad(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (bad.attempt(i, [&] { process(i); })) continue;
    if (!media::is_still_name(inputs[i])) stills = 0;
    farneback.restart();
  }
  throw_if_any(bad.failures());
  if (pairs == 0) throw Error("{}: flow needs two frames of one size in a row", media::redacted(job.inputs.front()));
  if (files) files->commit();
}

}  // namespace stillwatch::pipeline
