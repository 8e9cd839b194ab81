#include "stillwatch/pipeline/locate_job.h"

#include <list>
#include <ranges>

#include "stillwatch/pipeline/discovery_folder.h"
#include "stillwatch/pipeline/formats/event_files.h"
#include "stillwatch/pipeline/formats/located_file.h"

namespace stillwatch::pipeline {
namespace {

/// Counts boxes and tracks by label. A track counts under the label that it had last.
class Tally {
 public:
  void add(const Located& located) {
    if (located.input != input_ || located.time <= time_) {
      input_ = located.input;
      labels_.clear();
      time_ = located.time;
      swept_at_ = time_;
    }
    ++summary.frames;
    summary.video_seconds += located.time - std::exchange(time_, located.time);
    if (time_ > swept_at_ + kForgetSeconds) {
      std::erase_if(labels_, [&](const auto& entry) { return entry.second.seen < swept_at_; });
      swept_at_ = time_;
    }
    for (const Object& object : located.objects) {
      const std::string label = object.label.value_or(std::string(locate::kUnnamed));
      ++summary.found[label].boxes;
      if (!object.track) continue;
      if (labels_.contains(*object.track)) --summary.found[labels_[*object.track].label].tracks;
      labels_[*object.track] = {label, time_};
      ++summary.found[label].tracks;
    }
  }

  LocateSummary summary;

 private:
  static constexpr double kForgetSeconds = 3600;
  struct Last {
    std::string label;
    double seen = 0;
  };
  std::string input_;
  double time_ = 0;
  double swept_at_ = 0;
  std::map<int, Last> labels_;
};

BatchOptions with_settings(BatchOptions batch, LocateOptions options) {
  if (batch.folder.empty()) return batch;
  if (!options.names.empty()) options.names = DiscoveryFolder(options.names).groups_path();
  if (!options.learned.empty()) options.learn = options.learn.value_or(true);
  if (options.learn == false) options.learn.reset();  // For files, false is the same as unset.
  options.selection.masks.append_range(options.setup.layout.ignored());
  batch.settings.add(options.fields(), LocateOptions().fields());
  return batch;
}

}  // namespace

void LocateJob::check() const {
  options.check();
  const auto& [counts, events, start_time] = counting;
  if (counts.empty() && events.empty()) return;
  require(options.method == LocateMethod::automatic, "`counts` and `events` need tracks, which `method` paper has not");
  require(counts.empty() || extension_of(counts) == ".csv", "`counts` takes a name that ends in .csv");
  require(events.empty() || extension_of(events) == ".jsonl", "`events` takes a name that ends in .jsonl");
  require(!batch.may_leave_out_inputs(),
          "`counts` and `events` need every input, so they go with neither `shard` nor an `output` folder");
  for (const std::filesystem::path& output : outputs) {
    require(output != counts && output != events, "{} cannot hold two results", output.string());
  }
}

Lanes share_threads(const Batch& batch, LocateOptions& options, bool one_at_a_time) {
  const bool carries_over = !options.learned.empty();
  const Lanes lanes = batch.lanes(options.detector.runtime.threads, one_at_a_time || carries_over);
  options.detector.runtime.threads = lanes.shared_threads;
  options.decoder_threads = lanes.own_threads;
  return lanes;
}

LocateSummary run_job(const LocateJob& job, const std::function<void(const Located&)>& sink, const Progress& progress) {
  job.check();
  EventFiles events(job);
  Batch batch(job.inputs, with_settings(job.batch, job.options), job.options.read);
  const auto inputs = batch.inputs() | std::views::transform(&BatchInput::path) | std::ranges::to<std::vector>();
  for (const std::filesystem::path& path : job.outputs) LocatedFile::check(path, inputs);

  // Results that are queued for ordering do not keep their pictures, so drawing needs one input at a time.
  const bool shows_pictures = std::ranges::any_of(job.outputs, LocatedFile::shows_pictures);
  LocateOptions options = job.options;
  const Lanes lanes = share_threads(batch, options, shows_pictures || events.are_wanted());
  Locator locator(options);
  std::list<LocatedFile> files;
  for (const std::filesystem::path& path : job.outputs) files.emplace_back(path, locator);

  Tally tally;
  const auto work = [&](const Batch::Turn& turn) {
    const auto take = [&](const Located& located, const image::Picture& picture) {
      if (turn.write) turn.write(json_line(located));
      turn.pass_on([&, located, shown = shows_pictures ? &picture : nullptr] {
        tally.add(located);
        for (LocatedFile& file : files) file.add(located, shown);
        sink(located);
      });
    };
    locator.run(turn.input.path, take, turn.progress, events.are_wanted() ? &events : nullptr);
  };
  std::vector<std::string> failures;
  try {
    failures = batch.run(lanes, work, progress);
    for (LocatedFile& file : files) file.finish(failures.empty());
  } catch (const Error&) {
    events.finish(false);
    throw;
  }

  events.finish(failures.empty());
  LocateSummary& summary = tally.summary;
  summary.inputs = static_cast<int>(inputs.size());
  summary.failures = std::move(failures);
  if (locator.detector() != nullptr) summary.precision = locator.detector()->precision();
  summary.stages = locator.times().totals();
  return summary;
}

}  // namespace stillwatch::pipeline
