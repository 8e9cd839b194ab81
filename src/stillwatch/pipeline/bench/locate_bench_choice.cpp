// What the study runs, and which of its runs it recommends.

#include <algorithm>
#include <cmath>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/measure/energy.h"
#include "stillwatch/nets/catalogue.h"
#include "stillwatch/pipeline/bench/locate_bench.h"

namespace stillwatch::pipeline {
namespace {

using nets::Precision;

/// Points of strict CorLoc that a run may lose.
constexpr double kAccuracyMargin = 1.5;
/// The least F1 against FP32's boxes, for a clip without labels. Boxes whose scores are near the threshold come and go
/// at any change of precision.
constexpr double kLeastAgreement = 85;
/// Machines drift by this much from one run to the next, however even the steps of each are.
constexpr double kClearGain = 1.05;
constexpr double kStandardErrors = 3;

template <class T>
bool allows(const std::vector<T>& wanted, T value) {
  return wanted.empty() || std::ranges::contains(wanted, value);
}

std::vector<nets::Target> targets_of(const std::string& detector, const LocateBenchOptions& options) {
  if (detector == "none") return {nets::Target{}};
  std::vector<nets::Target> targets = nets::available_targets();
  const nets::BuiltIn* built_in = nets::find_built_in(detector);
  if (built_in != nullptr && built_in->role == nets::Role::detector) return targets;

  // A file runs at the precision that it holds, and TensorRT also makes FP16 of FP32. Loading it now finds faults
  // early.
  detect::DetectorOptions loading = options.loading;
  loading.name = detector;
  const Precision stored = detect::load_detector(loading)->precision();
  std::erase_if(targets, [&](const nets::Target& target) {
    const bool halves = target.device == nets::Device::tensorrt || target.device == nets::Device::dla;
    return target.precision != stored && !(halves && stored == Precision::fp32 && target.precision == Precision::fp16);
  });
  return targets;
}

}  // namespace

std::string name_of(const BenchSetup& setup, const std::vector<BenchSetup>& all) {
  if (setup.detector == "none") return "no detector";
  const std::string target = std::format("{} on {}", name_of(setup.target.precision), name_of(setup.target.device));
  const auto file_name = [](const BenchSetup& of) { return std::filesystem::path(of.detector).filename().string(); };
  bool several = false;
  bool namesake = false;
  for (const BenchSetup& other : all) {
    several = several || other.detector != setup.detector;
    namesake = namesake || (other.detector != setup.detector && file_name(other) == file_name(setup));
  }
  return several ? std::format("{}, {}", namesake ? setup.detector : file_name(setup), target) : target;
}

void LocateBenchOptions::check() const {
  require(steps.value_or(1) >= 1, "`steps` must be 1 or more");
  require(!detectors.empty(), "`detector` needs a name");
  meter.check();
}

std::vector<BenchSetup> plan_setups(const LocateBenchOptions& options) {
  for (const nets::Device device : options.devices) {
    if (const std::optional<std::string> why = nets::why_absent(device)) {
      throw Error("cannot use `device` {}: {}", name_of(device), *why);
    }
  }
  std::vector<BenchSetup> setups;
  for (const std::string& detector : options.detectors) {
    for (const nets::Target& target : targets_of(detector, options)) {
      if (!allows(options.devices, target.device) || !allows(options.precisions, target.precision)) continue;
      setups.push_back({detector, target});
    }
  }
  for (const Precision precision : options.precisions) {
    if (std::ranges::any_of(setups, [&](const BenchSetup& setup) { return setup.target.precision == precision; }))
      continue;
    throw Error("none of the detectors runs in {} on these devices", name_of(precision));
  }
  if (setups.empty()) throw Error("none of the detectors runs on these devices");
  return setups;
}

std::optional<double> BenchRun::edp() const { return measure::energy_delay_product(step.joules, step.seconds); }

std::optional<double> BenchRun::sum_of_stage_edps() const {
  double sum = 0;
  for (const Stage& stage : stages) {
    if (!stage.usage.joules) return std::nullopt;
    sum += *measure::energy_delay_product(stage.usage.joules, stage.usage.seconds);
  }
  return sum;
}

bool BenchRun::keeps_accuracy_of(const BenchRun& baseline) const {
  if (!score || !baseline.score) return agreement.value_or(100) >= kLeastAgreement;
  // In a short study two objects can be worth more than the margin.
  return score->strict() >= baseline.score->strict() - std::max(kAccuracyMargin, score->corloc.percent(2));
}

const BenchRun* LocateBench::baseline() const {
  const auto found = std::ranges::find_if(runs, [](const BenchRun& run) {
    return run.setup.target.precision == Precision::fp32 && run.setup.detector != "none";
  });
  return found != runs.end() ? &*found : nullptr;
}

const BenchRun& LocateBench::best() const {
  const BenchRun& reference = baseline() != nullptr ? *baseline() : runs.at(0);
  const bool by_edp = std::ranges::all_of(runs, [](const BenchRun& run) { return run.edp().has_value(); });
  const auto cost = [&](const BenchRun& run) { return by_edp ? *run.edp() : run.step.seconds; };
  const auto beats = [&](const BenchRun& run, const BenchRun& other) {
    const double noise = std::max(kClearGain, 1 + kStandardErrors * std::hypot(run.noise, other.noise));
    // On one CPU, a saving shows in CPU time too. Another program's load shows only on the clock.
    const bool both_on_cpu =
        run.setup.target.device == nets::Device::cpu && other.setup.target.device == nets::Device::cpu;
    if (both_on_cpu && kClearGain * run.step.cpu_seconds > other.step.cpu_seconds) return false;
    return (by_edp ? noise * noise : noise) * cost(run) < cost(other);
  };
  const BenchRun* best = &reference;
  for (const BenchRun& run : runs) {
    if (run.keeps_accuracy_of(reference) && beats(run, *best)) best = &run;
  }
  return *best;
}

}  // namespace stillwatch::pipeline
