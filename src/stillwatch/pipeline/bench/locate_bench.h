#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stillwatch/detect/detector.h"
#include "stillwatch/measure/box_score.h"
#include "stillwatch/measure/meter_record.h"
#include "stillwatch/nets/devices.h"

namespace stillwatch::pipeline {

/// What `stillwatch bench locate` takes.
struct LocateBenchOptions {
  /// A video, a still, or the folder of a labelled clip. A video in such a folder counts as labelled too.
  std::string input;
  /// Built-in names, model files, or "none".
  std::vector<std::string> detectors{detect::DetectorOptions().name};
  /// How to load them. Its name, precision and device are set for each run.
  detect::DetectorOptions loading;
  /// Empty means all that this machine has.
  std::vector<nets::Precision> precisions;
  std::vector<nets::Device> devices;
  /// The timed steps of each run. Without it there are as many as make the study take about a minute.
  std::optional<int> steps;
  /// Frames taken from each second of the video.
  double rate = 1;
  measure::MeterOptions meter;

  void check() const;
};

/// One detector on one device at one precision.
struct BenchSetup {
  std::string detector;
  nets::Target target;
};

/// Such as "int8 on cpu", with the detector's name in front where `all` has several.
std::string name_of(const BenchSetup& setup, const std::vector<BenchSetup>& all);

/// The setups that the options ask for and this machine has. One that is asked for by name and absent is an Error.
std::vector<BenchSetup> plan_setups(const LocateBenchOptions& options);

/// What one step of the paper's method costs with one setup.
struct BenchRun {
  struct Stage {
    std::string name;
    measure::Usage usage;
  };

  BenchSetup setup;
  /// Each ran alone, since a sensor cannot tell apart work that is done at the same time.
  std::vector<Stage> stages;
  /// The whole method, with its network and its flow at the same time.
  measure::Usage step;
  std::optional<double> peak_celsius;
  /// Against the clip's labels, if it has any.
  std::optional<measure::BoxScore> score;
  /// F1 of the network's boxes against the baseline's, in percent. Unknown where neither has a box.
  std::optional<double> agreement;

  /// The standard error of the time of a step, as a share of it.
  double noise = 0;

  std::optional<double> edp() const;
  /// The paper's total: less than edp(), since each stage's energy is multiplied by its own time alone.
  std::optional<double> sum_of_stage_edps() const;
  /// Whether its boxes are about as good as the baseline's.
  bool keeps_accuracy_of(const BenchRun& baseline) const;
};

struct LocateBench {
  std::string input;
  int threads = 1;
  int steps = 0;
  /// The frames of video that one step stands for.
  double frames_per_step = 1;
  std::vector<BenchRun> runs;
  /// A line for each setup on an accelerator that could not run.
  std::vector<std::string> skipped;
  measure::MeterRecord meter;

  /// The first run in FP32, or null.
  const BenchRun* baseline() const;
  /// Of the runs that keep the baseline's accuracy, that with the least EDP, or the least time if an EDP is unknown.
  /// A run has to beat an earlier one by more than the noise.
  const BenchRun& best() const;
};

/// The localization paper's study of precisions and devices, on this machine.
LocateBench bench_locate(const LocateBenchOptions& options, const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
