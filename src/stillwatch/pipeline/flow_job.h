#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/flow/options.h"
#include "stillwatch/flow/statistics.h"
#include "stillwatch/media/reader.h"

namespace stillwatch::pipeline {

/// What `stillwatch flow` takes.
struct FlowJob {
  /// Videos, stills, folders of them, or a camera. Stills that follow each other are one sequence; each video is its
  /// own.
  std::vector<std::string> inputs;
  /// A folder for Middlebury files, or empty.
  std::filesystem::path output;
  flow::Options options;
  /// Empty means the best.
  std::string instruction_set;
  /// Its threads are those of the whole job.
  media::ReadOptions read;
};

/// The flow into one frame from the one before.
struct FlowPair {
  int64_t number = 0;  ///< Counts the job's pairs from 1, and names the Middlebury file.
  std::string input;
  int64_t frame = 0;
  double time = 0;
  Size size;
  flow::Statistics statistics;
  double seconds = 0;  ///< Wall time of the flow alone.
};

/// Gives each pair to `sink`, in order. It goes on past inputs that cannot be read, logs them, and throws for the last.
/// The output's files appear only when the whole job has succeeded.
void run_job(const FlowJob& job, const std::function<void(const FlowPair&)>& sink,
             const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
