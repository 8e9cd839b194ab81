#include "stillwatch/pipeline/learn_job.h"

#include <algorithm>
#include <cmath>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/locate/tracking_method.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/batch/bad_inputs.h"
#include "stillwatch/pipeline/camera/distillation.h"
#include "stillwatch/pipeline/frame_streams.h"

namespace stillwatch::pipeline {
namespace {

constexpr double kCameraSeconds = 60;
constexpr int kLeastObjects = 20;
constexpr int kLeastRounds = 100;
constexpr int kMostRounds = 320;
/// The last fifth of the boxes are held out, until the last quarter of the rounds.
constexpr double kHeldOutShare = 0.2;
constexpr double kRoundsBeforeScoring = 0.75;

distill::PseudoLabels gather_samples(const LearnJob& job, const std::vector<std::string>& videos,
                                     const detect::DetectorOptions& teacher, ThreadPool& pool,
                                     const Progress& progress) {
  const locate::TrackingOptions tracking{.budget = job.budget};
  tracking.check();
  media::ReadOptions read = job.read;
  read.rates = {tracking.looks};
  read.threads = pool.threads();
  read.check();

  StageTimes times;
  const auto distiller = std::make_shared<distill::Distiller>(distill::LearningOptions{.only_gather = true},
                                                              std::nullopt, distill::PseudoLabels());
  std::shared_ptr<const detect::Detector> detector;
  double latest = 0;  // The distiller's clock runs on from one video to the next.
  const auto watch = [&](const std::string& video) {
    media::Reader reader(video, read);
    if (reader.is_still()) {
      throw InputError("cannot learn from {}: it is a still, and learning needs video", media::redacted(video));
    }
    const double camera_end = std::isfinite(read.end) ? read.end : read.start + kCameraSeconds;
    const double end = reader.is_live() ? camera_end : std::min(reader.duration(), read.end);
    const double began = detector ? std::floor(latest) + 1 : 0;
    if (!detector) detector = detect::load_detector(teacher);
    locate::TrackingMethod method(tracking, {.masks = job.masks}, {detector, pool, times}, distiller);
    for (image::Frame&& frame : frames_of(reader)) {
      if (reader.is_live() && frame.time >= end) break;
      progress("Labelling", frame.time - read.start, end - read.start);
      latest = frame.time += began;
      method.look(frame);
    }
  };
  BadInputs bad(videos.size());
  for (size_t i = 0; i < videos.size(); ++i) bad.attempt(i, [&] { watch(videos[i]); });
  bad.skip();
  return distiller->samples();
}

}  // namespace

LearnReport run_job(const LearnJob& job, const Progress& progress) {
  distill::LearningOptions{job.quality}.check();
  require(job.teacher.name != "none", "learning needs a detector to learn from");
  detect::DetectorOptions teacher = job.teacher;
  take_learned(teacher);
  const std::vector<std::string> videos = media::expand_inputs({job.input});
  std::vector<std::string> in_use = videos;
  in_use.insert(in_use.end(), {teacher.name, teacher.labels.string()});
  for (const std::string& used : in_use) {
    std::error_code ignored;
    require(!std::filesystem::equivalent(used, job.output, ignored), "`output` would overwrite {}", used);
  }
  {
    const AtomicFile writable(job.output);  // Fails now, and not after a minute's work, if it cannot be written.
  }
  ThreadPool pool(teacher.runtime.threads);
  const distill::PseudoLabels samples = gather_samples(job, videos, teacher, pool, progress);
  const int objects = distill::count_objects(samples);

  auto split = samples.end();
  for (int held = 0; held < kHeldOutShare * objects;) held += static_cast<int>((*--split)->objects.size());
  const distill::PseudoLabels earlier(samples.begin(), split);
  const distill::PseudoLabels held_out(split, samples.end());
  if (distill::count_objects(earlier) < kLeastObjects) {
    throw Error(
        "too little to learn from in {}: the detector named something moving only {} times; use longer or busier "
        "footage",
        media::redacted(job.input), objects);
  }

  LearnReport report{teacher.name, static_cast<int>(samples.size()), {}, static_cast<int>(held_out.size())};
  for (const auto& sample : samples) {
    for (const Object& object : sample->objects) ++report.boxes[*object.label];
  }
  const int rounds = std::clamp(2 * report.frames, kLeastRounds, kMostRounds);
  distill::Fitting fitting(earlier, rounds);
  while (!fitting.done()) {
    progress("Fitting", fitting.rounds_done(), rounds);
    fitting.run_round(pool);
    if (fitting.rounds_done() != static_cast<int>(kRoundsBeforeScoring * rounds)) continue;
    report.held_out = distill::agreement_on(held_out, fitting.student());
    fitting.add(held_out);
  }
  distill::Learned{fitting.student(), teacher, samples}.save(job.output);
  return report;
}

}  // namespace stillwatch::pipeline
