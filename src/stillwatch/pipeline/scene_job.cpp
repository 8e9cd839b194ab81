#include "stillwatch/pipeline/scene_job.h"

#include "stillwatch/core/error.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/formats/scene_formats.h"
#include "stillwatch/pipeline/frame_streams.h"

namespace stillwatch::pipeline {
namespace {

using Sink = std::function<void(const scene::Reading&)>;

/// Reads one input into a classifier, with `offset` added to its times.
void classify(const ClassifyJob& job, const std::string& input, double offset, int threads,
              scene::Classifier& classifier, const Sink& sink, const Progress& progress) {
  media::ReadOptions read = job.read;
  read.rates = classifier.frame_pairs().read_rates();
  read.threads = threads;
  media::Reader reader(input, read);
  const scene::FramePairSampler sampler(classifier.frame_pairs(), reader.is_still() ? 0 : read.start);
  const std::string name = media::redacted(input);
  for (scene::FramePair&& pair : pairs_of(frames_with_progress(reader, name, read.end, progress), sampler)) {
    pair.frame.time += offset;
    if (pair.earlier) pair.earlier->time += offset;
    sink(classifier.read(pair));
  }
}

}  // namespace

config::Fields ClassifyJob::fields() {
  config::Fields all = options.filter.fields();
  all.append_range(options.frame_pairs.fields());
  all.push_back({"sequence", &sequence, "The inputs are one camera's, in order; stills are 1/rate s apart"});
  all.append_range(config::named(read.fields(), {"start", "end", "hwaccel"}));
  all.append_range(runtime.fields());
  return all;
}

std::vector<std::string> run_job(const ClassifyJob& job, const ReadingSink& sink, const Progress& progress) {
  config::check(job);
  job.read.check();
  require(!job.sequence || !job.batch.may_leave_out_inputs(),
          "`sequence` needs every input, so it goes with neither `shard` nor an `output` folder");
  ClassifyJob described = job;
  described.batch.settings.add(described.fields(), ClassifyJob().fields());
  Batch batch(job.inputs, described.batch, job.read);
  const Lanes lanes = batch.lanes(job.runtime.threads, job.sequence);
  nets::RuntimeOptions runtime = job.runtime;
  runtime.threads = lanes.shared_threads;
  const scene::Classifier fresh(job.model, job.model->backbone.load(runtime), job.options);
  scene::Classifier shared = fresh;
  double clock = 0;

  const auto work = [&](const Batch::Turn& turn) {
    const auto take = [&](const scene::Reading& reading) {
      if (job.sequence) clock = reading.observation.time + 1 / job.options.frame_pairs.rate;
      if (turn.write) turn.write(json_line(turn.input.path, reading, *job.model));
      turn.pass_on([&sink, &input = turn.input, reading] { sink(input, reading); });
    };
    scene::Classifier own = fresh;
    classify(job, turn.input.path, clock, lanes.own_threads, job.sequence ? shared : own, take, turn.progress);
  };
  return batch.run(lanes, work, progress);
}

}  // namespace stillwatch::pipeline
