#include "stillwatch/pipeline/scene_job.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/media/url.h"

namespace stillwatch::pipeline {
namespace {

using Sink = std::function<void(const scene::Reading&)>;

/// Reads one input into a classifier, with `offset` added to its times.
void classify(const ClassifyJob& job, const std::string& input, double offset, int threads,
              scene::Classifier& classifier, const Sink& sink, const Progress& progress) {
  media::ReadOptions read = job.read;
  read.rates = classifier.glimpses().read_rates();
  read.threads = threads;
  media::Reader reader(input, read);
  scene::Glimpser glimpser(classifier.glimpses(), reader.is_still() ? 0 : read.start);
  const std::string name = media::redacted(input);
  while (const std::optional<image::Frame> frame = reader.next()) {
    // Ending a camera is no failure, so it goes by ReadOptions::cancelled and not by a Progress that throws.
    if (!reader.is_live()) progress(name, frame->time, std::min(reader.duration(), read.end));
    std::optional<scene::Glimpse> glimpse = glimpser.add(*frame);
    if (!glimpse) continue;
    glimpse->frame.time += offset;
    if (glimpse->earlier) glimpse->earlier->time += offset;
    sink(classifier.read(*glimpse));
  }
}

/// Reports one input's progress as part of that of all.
Progress part_of(const Progress& progress, int index, int count) {
  return [&progress, index, count](std::string_view name, double done, double total) {
    progress(name, index + (total > 0 ? done / total : 0), count);
  };
}

}  // namespace

std::vector<std::string> run_job(const ClassifyJob& job, const std::function<void(int, const scene::Reading&)>& sink,
                                 const Progress& progress) {
  job.options.glimpses.check();
  job.options.filter.check();
  job.read.check();
  const int count = static_cast<int>(job.inputs.size());
  // An input to each core beats all cores on each input, but then readings must wait for their turn.
  nets::RuntimeOptions runtime = job.runtime;
  const bool side_by_side = runtime.threads > 1 && count >= 2 * runtime.threads && !job.sequence &&
                            std::ranges::none_of(job.inputs, media::is_url);
  ThreadPool pool(side_by_side ? std::exchange(runtime.threads, 1) : 1);
  const scene::Classifier fresh(job.model, job.model->backbone.load(runtime), job.options);
  scene::Classifier shared = fresh;
  double clock = 0;

  std::vector<std::string> failures(count);
  const auto run = [&](int index, const Sink& to) {
    const Progress overall = count == 1 ? progress : part_of(progress, index, count);
    scene::Classifier own = fresh;
    try {
      classify(job, job.inputs[index], clock, runtime.threads, job.sequence ? shared : own, to, overall);
    } catch (const InputError& error) {
      failures[index] = error.what();
    }
  };

  const int batch = side_by_side ? 16 * pool.threads() : 1;
  for (int first = 0; first < count; first += batch) {
    std::vector<std::vector<scene::Reading>> waiting(std::min(batch, count - first));
    pool.for_each(static_cast<int>(waiting.size()), [&](int i) {
      run(first + i, [&](const scene::Reading& reading) {
        if (job.sequence) clock = reading.observation.time + 1 / job.options.glimpses.rate;
        i == 0 ? sink(first, reading) : waiting[i].push_back(reading);
      });
    });
    for (int i = 1; i < std::ssize(waiting); ++i) {
      for (const scene::Reading& reading : waiting[i]) sink(first + i, reading);
    }
  }
  std::erase(failures, "");
  return failures;
}

}  // namespace stillwatch::pipeline
