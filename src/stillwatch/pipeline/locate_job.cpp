#include "stillwatch/pipeline/locate_job.h"

#include <list>
#include <mutex>

#include "stillwatch/core/error.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/pipeline/located_file.h"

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
    }
    ++summary.frames;
    summary.video_seconds += located.time - std::exchange(time_, located.time);
    std::erase_if(labels_, [&](const auto& entry) { return entry.second.seen < time_ - kForgetSeconds; });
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
  std::map<int, Last> labels_;
};

/// Passes results on in the order of their inputs, however those are shared between threads.
class InOrder {
 public:
  using Sink = std::function<void(const Located&, const image::Picture*)>;
  explicit InOrder(Sink sink) : sink_(std::move(sink)) {}

  void add(int input, const Located& located, const image::Picture& picture) {
    const std::lock_guard lock(mutex_);
    if (input == current_) {
      sink_(located, &picture);
    } else {
      waiting_[input].results.push_back(located);
    }
  }

  void end(int input) {
    const std::lock_guard lock(mutex_);
    waiting_[input].ended = true;
    while (waiting_[current_].ended) {
      waiting_.erase(current_++);
      for (const Located& located : std::exchange(waiting_[current_].results, {})) sink_(located, nullptr);
    }
  }

 private:
  struct Waiting {
    std::vector<Located> results;
    bool ended = false;
  };
  Sink sink_;
  std::mutex mutex_;
  int current_ = 0;
  std::map<int, Waiting> waiting_;
};

}  // namespace

LocateSummary run_job(const LocateJob& job, const std::function<void(const Located&)>& sink, const Progress& progress) {
  const std::vector<std::string> inputs = media::expand_inputs(job.inputs);
  const int count = static_cast<int>(inputs.size());
  for (const std::filesystem::path& path : job.outputs) LocatedFile::check(path, inputs);

  // An input to each core beats all cores on each input, but results that wait their turn cannot keep their pictures.
  LocateOptions options = job.options;
  const bool side_by_side = count >= 2 * options.detector.runtime.threads && !options.on_look &&
                            std::ranges::none_of(job.outputs, LocatedFile::shows_pictures) &&
                            std::ranges::none_of(inputs, media::is_url);
  ThreadPool pool(side_by_side ? std::exchange(options.detector.runtime.threads, 1) : 1);
  Locator locator(options);
  std::list<LocatedFile> files;
  for (const std::filesystem::path& path : job.outputs) files.emplace_back(path, locator);

  Tally tally;
  InOrder in_order([&](const Located& located, const image::Picture* picture) {
    tally.add(located);
    for (LocatedFile& file : files) file.add(located, picture);
    sink(located);
  });
  std::vector<std::string> failures(count);
  pool.for_each(count, [&](int i) {
    const auto overall = [&](std::string_view name, double done, double total) {
      progress(name, count == 1 ? done : i + (total > 0 ? done / total : 0), count == 1 ? total : count);
    };
    try {
      locator.run(
          inputs[i], [&](const Located& located, const image::Picture& picture) { in_order.add(i, located, picture); },
          overall);
    } catch (const InputError& error) {
      failures[i] = error.what();
    }
    in_order.end(i);
  });

  std::erase(failures, "");
  for (LocatedFile& file : files) file.finish(failures.empty());
  LocateSummary& summary = tally.summary;
  summary.inputs = count;
  summary.failures = std::move(failures);
  if (locator.detector() != nullptr) summary.precision = locator.detector()->precision();
  summary.stages = locator.times().totals();
  return summary;
}

}  // namespace stillwatch::pipeline
