#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/pipeline/batch/inputs.h"
#include "stillwatch/pipeline/batch/settings.h"
#include "stillwatch/pipeline/batch/shard.h"

namespace stillwatch::pipeline {

class ResultsFolder;

struct BatchOptions {
  Shard shard;
  /// Gets a file of results for each input. Those that are done there are left out.
  std::filesystem::path folder;
  /// What the results in that folder depend on. A job adds its own options.
  Settings settings;

  bool may_leave_out_inputs() const { return shard.count > 1 || !folder.empty(); }
};

/// How the cores are spent on a batch.
struct Lanes {
  /// Inputs that are worked on at once.
  int count = 1;
  /// The size of the thread pool that the lanes share. It includes one calling thread; the other lanes' are extra.
  int shared_threads = 1;
  /// For each lane's decoder.
  int own_threads = 1;
};

/// Goes through the inputs of a job, side by side where that is faster, and passes on their results in order.
class Batch {
 public:
  /// `arguments` are videos, stills, folders of them, and cameras.
  Batch(const std::vector<std::string>& arguments, const BatchOptions& options, media::ReadOptions read);
  ~Batch();

  /// Those that are left for this shard to do.
  const std::vector<BatchInput>& inputs() const { return inputs_; }
  /// Returns how many were left out.
  int leave_out(const std::function<bool(const BatchInput&)>& is_done);
  Lanes lanes(int threads, bool one_at_a_time) const;

  /// What the work on one input is given.
  struct Turn {
    const BatchInput& input;
    Progress progress;
    /// Takes a line for the input's file. Empty if there is no folder of results.
    std::function<void(const std::string&)> write;
    /// Runs its argument after the calls of all earlier inputs, and never two at a time. With one lane it runs at once.
    std::function<void(std::function<void()>)> pass_on;
  };
  /// An InputError from `work` does not stop the other inputs: the result has a line for each.
  std::vector<std::string> run(const Lanes& lanes, const std::function<void(const Turn&)>& work,
                               const Progress& progress);

 private:
  bool may_be_live(const BatchInput& input) const;
  void stop_if_cancelled(const BatchInput& input) const;

  media::ReadOptions read_;
  std::vector<BatchInput> inputs_;
  std::unique_ptr<ResultsFolder> folder_;
};

}  // namespace stillwatch::pipeline
