#include "stillwatch/pipeline/bench/scene_bench.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/measure/energy.h"
#include "stillwatch/pipeline/evaluation/scene_scores.h"

namespace stillwatch::pipeline {
namespace {

using measure::cell_of;
using measure::json_of;

TrainBench::Run train_once(const TrainBenchJob& job, const std::vector<LabelledFile>& files,
                           const scene::BackboneSource& source, measure::Meter& meter,
                           std::vector<measure::TimeChart::Phase>& phases) {
  scene::Lessons lessons(lessons_of(files, job.training.method), job.reading);
  const nets::Backbone& backbone = lessons.describer(source).backbone();
  const measure::Meter::Mark from = meter.mark();
  const scene::Training training = scene::train(lessons, lessons.all(), {job.training.method, {source}});
  const measure::Meter::Mark to = meter.mark();
  phases.push_back({source.name, from.time, to.time});

  const SceneScore score = SceneScore::of(training.held_out, files, training.model.states);
  TrainBench::Run run{source.name,  backbone.precision(),    backbone.device(),
                      score.frames, score.inputs.accuracy(), meter.between(from, to)};
  run.ecti = measure::ecti(run.usage.joules, run.images, run.accuracy, job.quality);
  return run;
}

void choose(TrainBench& bench) {
  const bool by_energy = std::ranges::all_of(bench.runs, [](const auto& run) { return run.usage.joules.has_value(); });
  std::vector<scene::BackboneTrial> trials;
  trials.reserve(bench.runs.size());
  for (const TrainBench::Run& run : bench.runs) {
    trials.push_back(
        {run.backbone, run.accuracy, (by_energy ? *run.usage.joules : run.usage.cpu_seconds) / run.images});
  }
  bench.recommended = scene::cheapest_near_best(trials).name;
  std::erase_if(trials, [&](const scene::BackboneTrial& trial) { return trial.accuracy < bench.quality; });
  if (!trials.empty()) bench.paper_choice = std::ranges::min(trials, {}, &scene::BackboneTrial::cost_per_picture).name;
}

Json describe_lifespan(std::optional<double> rise) {
  if (!rise) return nullptr;
  Json estimates;
  for (const double halving : {10, 15}) {
    const measure::Lifespan factor = measure::lifespan_factor(*rise, halving);
    estimates.push_back({{"halving_celsius", halving}, {"rule", factor.rule}, {"paper", factor.paper}});
  }
  return estimates;
}

}  // namespace

TrainBench run_bench(const TrainBenchJob& job) {
  require(!job.training.backbones.empty(), "there is no backbone to compare");
  const std::vector<LabelledFile> files = read_labelled(job.data);
  measure::Meter meter(job.meter);
  const measure::Usage idle = meter.idle(job.reading.progress);
  TrainBench bench{.quality = job.quality};
  std::vector<measure::TimeChart::Phase> phases;
  for (const scene::BackboneSource& source : job.training.backbones) {
    TrainBench::Run& run = bench.runs.emplace_back(train_once(job, files, source, meter, phases));
    if (run.usage.peak_celsius && idle.peak_celsius)
      run.rise = std::max(*run.usage.peak_celsius - *idle.peak_celsius, 0.0);
  }
  choose(bench);
  bench.meter = measure::MeterRecord::of(meter, idle, std::move(phases));
  return bench;
}

std::function<double()> cost_meter(const measure::MeterOptions& options) {
  const auto meter = std::make_shared<measure::Meter>(options);
  if (!meter->measures_energy()) return process_cpu_seconds;
  // If the sensor fails, no cost compares as less than another, and the backbone that is listed first wins.
  return [meter, start = meter->mark()] { return meter->since(start).joules.value_or(NAN); };
}

measure::Table TrainBench::table() const {
  measure::Table table{
      "Training",
      {{"backbone", "accuracy %", "seconds", "CPU ms/image", "watts", "ECTI kWh", "peak C", "life / by"}},
      "ECTI is the energy per training image, where the accuracy reaches Q. The last column estimates how "
      "many times shorter the device's life would be at that peak, if 15 or 10 °C halve it."};
  for (const Run& run : runs) {
    const std::string lifespan = run.rise
                                     ? std::format("{:.1f} to {:.1f}", measure::lifespan_factor(*run.rise, 15).rule,
                                                   measure::lifespan_factor(*run.rise, 10).rule)
                                     : cell_of({});
    const std::string no_ecti = run.usage.joules ? "under Q" : cell_of({});
    table.rows.push_back({std::format("{} ({}, {})", run.backbone, name_of(run.precision), name_of(run.device)),
                          std::format("{:.1f}", 100 * run.accuracy), cell_of(run.usage.seconds),
                          cell_of(1e3 * run.usage.cpu_seconds / run.images), cell_of(run.usage.watts()),
                          run.ecti ? std::format("{:.3g}", *run.ecti) : no_ecti, cell_of(run.usage.peak_celsius),
                          lifespan});
  }
  return table;
}

std::vector<std::string> TrainBench::sentences() const {
  return {std::format("The cheapest within a point of the best is {}.", recommended),
          paper_choice
              ? std::format("The cheapest that reaches Q = {}, as the paper chooses, is {}.", quality, *paper_choice)
              : std::format("None reaches Q = {}.", quality)};
}

Json TrainBench::json() const {
  Json record = {{"runs", Json::array()},
                 {"quality", quality},
                 {"recommended", recommended},
                 {"paper_choice", paper_choice ? Json(*paper_choice) : Json()},
                 {"meter", meter.json(true)}};
  for (const Run& run : runs) {
    record["runs"].push_back({{"backbone", run.backbone},
                              {"precision", name_of(run.precision)},
                              {"device", name_of(run.device)},
                              {"images", run.images},
                              {"accuracy", run.accuracy},
                              {"seconds", run.usage.seconds},
                              {"cpu_seconds", run.usage.cpu_seconds},
                              {"joules", json_of(run.usage.joules)},
                              {"watts", json_of(run.usage.watts())},
                              {"ecti", json_of(run.ecti)},
                              {"peak_celsius", json_of(run.usage.peak_celsius)},
                              {"lifespan", describe_lifespan(run.rise)}});
  }
  return record;
}

std::string TrainBench::html() const {
  measure::Report report("Backbones for scene states");
  for (const std::string& sentence : sentences()) report.add_text(sentence);
  report.add(table());
  measure::BarChart errors{"Held-out mistakes, %"};
  measure::BarChart time{"Training time, seconds"};
  measure::BarChart energy{"ECTI, millionths of a kWh an image"};
  for (const Run& run : runs) {
    errors.bars.push_back({run.backbone, 100 * (1 - run.accuracy)});
    time.bars.push_back({run.backbone, run.usage.seconds});
    energy.bars.push_back({run.backbone, run.ecti ? std::optional(*run.ecti * 1e6) : std::nullopt});
  }
  for (const measure::BarChart& chart : {errors, time, energy}) report.add(chart);
  meter.add_to(report);
  return report.html();
}

}  // namespace stillwatch::pipeline
