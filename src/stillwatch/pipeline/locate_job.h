#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "stillwatch/pipeline/batch.h"
#include "stillwatch/pipeline/locator.h"

namespace stillwatch::pipeline {

/// What happens at the zones and lines of LocateOptions::setup.
struct CountingOptions {
  std::filesystem::path counts;  ///< CSV.
  std::filesystem::path events;  ///< JSON Lines.
  /// When the first input starts. Without it a recording's times count from 0, and a camera's are the clock's.
  std::string start_time;

  bool operator==(const CountingOptions&) const = default;
};

/// Many inputs and output files, as `stillwatch locate` takes them.
struct LocateJob {
  /// Videos, stills, folders of them, and cameras.
  std::vector<std::string> inputs;
  std::vector<std::filesystem::path> outputs;
  LocateOptions options;
  BatchOptions batch{};
  CountingOptions counting{};

  void check() const;
};

struct LocateSummary {
  int inputs = 0;
  /// One line for each input that could not be read to its end.
  std::vector<std::string> failures;
  int64_t frames = 0;
  double video_seconds = 0;
  struct Count {
    int64_t boxes = 0;
    int64_t tracks = 0;
  };
  /// By label.
  std::map<std::string, Count> found;
  /// What the detector really ran at, if there is one.
  std::optional<nets::Precision> precision;
  std::map<std::string, StageCost> stages;
};

/// Chooses the lanes for locating in a batch, and shares the threads of `options` between them.
Lanes share_threads(const Batch& batch, LocateOptions& options, bool one_at_a_time = false);

/// Gives each result to `sink` and to the outputs, in the order of the inputs. A bad input does not stop the others.
LocateSummary run_job(const LocateJob& job, const std::function<void(const Located&)>& sink,
                      const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
