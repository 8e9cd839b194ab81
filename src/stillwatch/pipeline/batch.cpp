#include "stillwatch/pipeline/batch.h"

#include <spdlog/spdlog.h>

#include <atomic>
#include <map>
#include <mutex>

#include "stillwatch/core/error.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/batch/bad_inputs.h"
#include "stillwatch/pipeline/batch/results_folder.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

/// A reorder buffer: makes calls in the order of their inputs, whichever thread finishes first.
class InOrder {
 public:
  void add(int input, std::function<void()> call) {
    const std::lock_guard lock(mutex_);
    input == current_ ? call() : waiting_[input].calls.push_back(std::move(call));
  }

  void end(int input) {
    const std::lock_guard lock(mutex_);
    waiting_[input].ended = true;
    while (waiting_[current_].ended) {
      waiting_.erase(current_++);
      for (const auto& call : std::exchange(waiting_[current_].calls, {})) call();
    }
  }

 private:
  struct Waiting {
    std::vector<std::function<void()>> calls;
    bool ended = false;
  };
  std::mutex mutex_;
  int current_ = 0;
  std::map<int, Waiting> waiting_;
};

}  // namespace

Batch::Batch(const std::vector<std::string>& arguments, const BatchOptions& options, media::ReadOptions read)
    : read_(std::move(read)), inputs_(list_inputs(arguments)) {
  std::erase_if(inputs_, [&](const BatchInput& input) { return !options.shard.takes(input.name); });
  if (inputs_.empty() && options.shard.count > 1) spdlog::info("none of the inputs falls to this shard");
  if (options.folder.empty()) return;
  for (const BatchInput& input : inputs_) {
    require(!may_be_live(input), "`output` {} is a folder, which takes the results of files, and not of {}",
            options.folder.string(), media::redacted(input.path));
  }
  folder_ = std::make_unique<ResultsFolder>(options.folder, options.shard, options.settings);
  const int done = leave_out([&](const BatchInput& input) { return folder_->is_done(input); });
  if (done > 0)
    spdlog::info("skipped {} of {}: already done in {}", done, done + inputs_.size(), options.folder.string());
}

Batch::~Batch() = default;

int Batch::leave_out(const std::function<bool(const BatchInput&)>& is_done) {
  return static_cast<int>(std::erase_if(inputs_, [&](const BatchInput& input) {
    stop_if_cancelled(input);
    return is_done(input);
  }));
}

bool Batch::may_be_live(const BatchInput& input) const {
  std::error_code absent;
  return read_.endless || media::is_url(input.path) || fs::is_other(input.path, absent);
}

// A reader that is cancelled ends as if the input did, which is right only for a camera.
void Batch::stop_if_cancelled(const BatchInput& input) const {
  if (read_.cancelled && read_.cancelled() && !may_be_live(input)) throw Error("interrupted");
}

// One input per core is faster than all cores on one input. But the largest input sets the total time, so lanes beyond
// total size / largest size would sit idle.
Lanes Batch::lanes(int threads, bool one_at_a_time) const {
  double total = 0;
  double largest = 1;
  for (const BatchInput& input : inputs_) {
    one_at_a_time = one_at_a_time || may_be_live(input);
    std::error_code absent;
    const auto size = static_cast<double>(fs::file_size(input.path, absent));
    if (absent) continue;
    total += size;
    largest = std::max(largest, size);
  }
  const int count = one_at_a_time ? 1 : std::max(1, std::min(static_cast<int>(std::lround(total / largest)), threads));
  return {count, threads - count + 1, threads / count};
}

std::vector<std::string> Batch::run(const Lanes& lanes, const std::function<void(const Turn&)>& work,
                                    const Progress& progress) {
  const int count = static_cast<int>(inputs_.size());
  BadInputs bad(count);
  InOrder in_order;
  std::atomic<int> ended = 0;
  const Progress overall = [&](std::string_view name, double done, double total) {
    progress(name, ended + (total > 0 ? done / total : 0), count);
  };
  ThreadPool(lanes.count).for_each(count, [&](int i) {
    Turn turn{inputs_[i], count == 1 ? progress : overall, {}, std::bind_front(&InOrder::add, &in_order, i)};
    std::optional<ResultsFolder::Draft> draft;
    if (folder_) turn.write = std::bind_front(&ResultsFolder::Draft::add, &draft.emplace(*folder_, turn.input));
    const bool whole = bad.attempt(i, [&] { work(turn); });
    stop_if_cancelled(turn.input);
    if (draft && whole) draft->commit();
    ++ended;
    in_order.end(i);
  });
  if (folder_) folder_->flush();
  return bad.failures();
}

}  // namespace stillwatch::pipeline
