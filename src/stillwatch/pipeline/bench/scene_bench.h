#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/measure/meter_record.h"
#include "stillwatch/scene/training.h"

namespace stillwatch::pipeline {

/// What `stillwatch bench train` does: one whole training with each of the backbones in `training`.
struct TrainBenchJob {
  std::filesystem::path data;
  scene::TrainOptions training;
  scene::LessonOptions reading;
  double quality = scene::kUsualQuality;
  measure::MeterOptions meter;
};

struct TrainBench {
  struct Run {
    std::string backbone;
    nets::Precision precision = nets::Precision::fp32;
    nets::Device device = nets::Device::cpu;
    int images = 0;
    double accuracy = 0;   ///< Held out.
    measure::Usage usage;  ///< From reading the files to the fitted model, without loading the backbone.
    std::optional<double> ecti;
    std::optional<double> rise;  ///< Of the peak temperature over the idle machine's, in °C.
  };

  std::vector<Run> runs;
  double quality = 0;
  /// The cheapest within a point of the best, and the paper's choice: the cheapest that reaches Q, if any does.
  std::string recommended;
  std::optional<std::string> paper_choice;
  measure::MeterRecord meter;

  measure::Table table() const;
  std::vector<std::string> sentences() const;
  nlohmann::ordered_json json() const;
  std::string html() const;
};

TrainBench run_bench(const TrainBenchJob& job);

/// For LessonOptions::meter: joules where this machine has a sensor, and CPU time otherwise.
std::function<double()> cost_meter(const measure::MeterOptions& options);

}  // namespace stillwatch::pipeline
