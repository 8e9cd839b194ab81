#include "cli/reports/locate_bench_report.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <ranges>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/text.h"
#include "stillwatch/measure/energy.h"

namespace stillwatch::cli {
namespace {

using measure::cell_of;
using measure::Table;
using measure::Usage;
using Row = std::vector<std::string>;

std::string name_of(const pipeline::BenchRun& run, const pipeline::LocateBench& bench) {
  return name_of(run.setup, {std::from_range, bench.runs | std::views::transform(&pipeline::BenchRun::setup)});
}

std::string shell_word(const std::string& text) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::string_view("+,-./:=@_").contains(c); };
  if (std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

std::optional<double> edp_of(const Usage& usage) { return measure::energy_delay_product(usage.joules, usage.seconds); }

/// The same stage of the baseline; "total" stands for the whole step.
const Usage* baseline_stage(const pipeline::LocateBench& bench, const std::string& name) {
  const pipeline::BenchRun* baseline = bench.baseline();
  if (baseline == nullptr) return nullptr;
  const auto stage = std::ranges::find(baseline->stages, name, &pipeline::BenchRun::Stage::name);
  return stage != baseline->stages.end() ? &stage->usage : &baseline->step;
}

/// The figures of a stage or of the whole step, under the names that they have in JSON and CSV.
Json figures_of(const pipeline::BenchRun::Stage& stage, const pipeline::LocateBench& bench) {
  const Usage& usage = stage.usage;
  const Usage* baseline = baseline_stage(bench, stage.name);
  Json figures = {
      {"ms", usage.seconds * 1e3},
      {"cpu_ms", usage.cpu_seconds * 1e3},
      {"fps", 1 / usage.seconds},
      {"joules", measure::json_of(usage.joules)},
      {"edp", measure::json_of(edp_of(usage))},
      {"speedup", baseline != nullptr ? Json(baseline->seconds / usage.seconds) : Json()},
      {"edp_reduction",
       baseline != nullptr ? measure::json_of(measure::reduction_ratio(edp_of(*baseline), edp_of(usage))) : Json()},
      {"rails", Json::object()}};
  for (size_t i = 0; i < usage.rail_joules.size(); ++i) {
    figures["rails"][bench.meter.rails[i]] = measure::json_of(usage.rail_joules[i]);
  }
  return figures;
}

/// Likewise, the figures that only a whole run has.
Json totals_of(const pipeline::BenchRun& run, const pipeline::LocateBench& bench) {
  const measure::BoxScore score = run.score.value_or(measure::BoxScore{});
  const auto scored = [&](double value) { return run.score ? Json(value) : Json(); };
  return {{"video_fps", bench.frames_per_step / run.step.seconds},
          {"edp_sum_of_stages", measure::json_of(run.sum_of_stage_edps())},
          {"peak_celsius", measure::json_of(run.peak_celsius)},
          {"agreement", measure::json_of(run.agreement)},
          {"corloc", scored(score.corloc.both())},
          {"corloc_network", scored(score.corloc.network())},
          {"corloc_motion", scored(score.corloc.motion())},
          {"strict", scored(score.strict())},
          {"f1", scored(score.f1())}};
}

Json describe(const pipeline::BenchRun& run, const pipeline::LocateBench& bench) {
  Json record = {{"detector", run.setup.detector},
                 {"precision", name_of(run.setup.target.precision)},
                 {"device", name_of(run.setup.target.device)}};
  record.update(figures_of({"total", run.step}, bench));
  record.update(totals_of(run, bench));
  for (const pipeline::BenchRun::Stage& stage : run.stages) record["stages"][stage.name] = figures_of(stage, bench);
  return record;
}

std::optional<double> number_of(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

/// A key of describe()'s records, and its heading.
using Columns = std::vector<std::pair<std::string, std::string>>;

void add_row(Table& table, const std::string& name, const Json& figures, const Columns& columns,
             bool with_rails = false) {
  Row headings{""};
  Row row{name};
  const auto add = [&](const std::string& heading, const Json& value) {
    headings.push_back(heading);
    row.push_back(cell_of(number_of(value)));
  };
  for (const auto& [key, heading] : columns) add(heading, figures.at(key));
  if (with_rails) {
    for (const auto& [rail, joules] : figures.at("rails").items()) add(rail + " J", joules);
  }
  if (table.rows.empty()) table.rows.push_back(headings);
  table.rows.push_back(row);
}

std::string csv_of(const pipeline::LocateBench& bench) {
  std::string text;
  const auto add_line = [&](const pipeline::BenchRun& run, const pipeline::BenchRun::Stage& stage) {
    Json figures = figures_of(stage, bench);
    const Json rails = figures["rails"];
    const Json totals = totals_of(run, bench);
    figures.erase("rails");
    for (const auto& [key, value] : totals.items()) figures[key] = stage.name == "total" ? value : Json();
    for (const auto& [rail, joules] : rails.items()) figures["joules " + rail] = joules;
    Row headings{"detector", "precision", "device", "stage"};
    Row cells{csv_cell(run.setup.detector), std::string(name_of(run.setup.target.precision)),
              std::string(name_of(run.setup.target.device)), stage.name};
    for (const auto& [key, value] : figures.items()) {
      headings.push_back(csv_cell(key));
      cells.push_back(value.is_null() ? "" : value.dump());
    }
    const std::string idle = bench.meter.idle.joules ? Json(*bench.meter.idle.watts()).dump() : "";
    if (text.empty()) text = std::format("{},idle_watts,energy_covers\n", join(headings, ","));
    text += std::format("{},{},{}\n", join(cells, ","), idle, csv_cell(bench.meter.covers));
  };
  for (const pipeline::BenchRun& run : bench.runs) {
    for (const pipeline::BenchRun::Stage& stage : run.stages) add_line(run, stage);
    add_line(run, {"total", run.step});
  }
  return text;
}

std::string html_of(const pipeline::LocateBench& bench) {
  measure::Report report("Precisions and devices on " + bench.input);
  report.add_text(advice_of(bench));
  for (const std::string& line : bench.skipped) report.add_text("Could not run " + line);
  for (const Table& table : tables_of(bench)) report.add(table);
  const Columns charts = {
      {"ms", "Time of a step, ms"}, {"joules", "Energy of a step, J"}, {"edp", "EDP of a step, J·ms"}};
  for (const auto& [key, title] : charts) {
    measure::BarChart chart{title, {}};
    for (const pipeline::BenchRun& run : bench.runs)
      chart.bars.push_back({name_of(run, bench), number_of(describe(run, bench)[key])});
    report.add(chart);
  }
  bench.meter.add_to(report);
  return report.html();
}

}  // namespace

std::vector<Table> tables_of(const pipeline::LocateBench& bench) {
  Table stages{"Each stage alone, per step", {}, ""};
  Table steps{std::format("The whole method, per step (steps: {}, threads: {})", bench.steps, bench.threads),
              {},
              "A step decodes up to the next sampled frame and runs the network and the flow at the same time."};
  Table accuracy{"Accuracy, %", {}, "Agreement is the F1 of the network's boxes against those of FP32."};

  Columns stage_columns = {
      {"ms", "ms"}, {"cpu_ms", "CPU ms"}, {"fps", "frames/s"}, {"speedup", "× faster"}, {"joules", "J"}};
  Columns step_columns = stage_columns;
  step_columns.insert(step_columns.begin() + 3, {"video_fps", "video frames/s"});
  if (!bench.meter.covers.empty()) {
    stage_columns.insert(stage_columns.end(), {{"edp", "EDP"}, {"edp_reduction", "× less EDP"}});
    step_columns.insert(step_columns.end(),
                        {{"edp", "EDP"}, {"edp_reduction", "× less EDP"}, {"edp_sum_of_stages", "Σ stage EDPs"}});
    steps.note += " EDP is its energy × its time, in J·ms; the paper's total is the sum of the stages' EDPs.";
  }
  step_columns.emplace_back("peak_celsius", "peak °C");
  Columns accuracy_columns = {{"agreement", "agreement"}};
  if (bench.runs.at(0).score) {
    accuracy_columns.insert(accuracy_columns.begin(), {{"corloc", "CorLoc"},
                                                       {"corloc_network", "network"},
                                                       {"corloc_motion", "motion"},
                                                       {"strict", "strict"},
                                                       {"f1", "F1"}});
    accuracy.title += std::format(" (frames: {})", bench.runs[0].score->frames);
  }

  for (const pipeline::BenchRun& run : bench.runs) {
    const Json record = describe(run, bench);
    const std::string name = name_of(run, bench);
    for (const auto& [stage, figures] : record["stages"].items()) {
      const bool shared = stage == "decode" || stage == "flow";
      if (shared && &run != bench.runs.data()) continue;
      add_row(stages, shared ? stage : std::format("{}, {}", stage, name), figures, stage_columns, true);
    }
    add_row(steps, name, record, step_columns, true);
    add_row(accuracy, name, record, accuracy_columns);
  }
  const Row order{"", "decode", "network", "flow", "fusion"};
  std::ranges::stable_sort(
      stages.rows, {}, [&](const Row& row) { return std::ranges::find(order, row[0].substr(0, row[0].find(','))); });
  return {stages, steps, accuracy};
}

std::string best_options(const pipeline::LocateBench& bench) {
  const pipeline::BenchSetup& best = bench.best().setup;
  if (best.detector == "none") return "--detector none";
  return std::format(
      "{}--precision {} --device {}",
      best.detector == detect::DetectorOptions().name ? "" : std::format("--detector {} ", shell_word(best.detector)),
      name_of(best.target.precision), name_of(best.target.device));
}

std::string advice_of(const pipeline::LocateBench& bench) {
  const bool by_edp =
      std::ranges::all_of(bench.runs, [](const pipeline::BenchRun& run) { return run.edp().has_value(); });
  const bool checked = bench.best().score || bench.best().agreement;
  return std::format("For the least {}{}, use: {}", by_edp ? "EDP" : "time",
                     checked ? " that keeps accuracy" : " (accuracy could not be compared)", best_options(bench));
}

std::string json_of(const pipeline::LocateBench& bench, bool with_series) {
  Json record = {{"input", bench.input}, {"steps", bench.steps}, {"threads", bench.threads}, {"runs", Json::array()}};
  for (const pipeline::BenchRun& run : bench.runs) record["runs"].push_back(describe(run, bench));
  record["skipped"] = bench.skipped;
  record["sensor"] = bench.meter.json(with_series);
  record["recommended"] = best_options(bench);
  return json_text(record);
}

void check_report_name(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  require(extension == ".json" || extension == ".csv" || extension == ".html",
          "--output {}: the name must end in .json, .csv or .html", path.string());
}

std::string report_for(const pipeline::LocateBench& bench, const std::filesystem::path& path) {
  check_report_name(path);
  if (extension_of(path) == ".csv") return csv_of(bench);
  return extension_of(path) == ".html" ? html_of(bench) : json_of(bench, true) + '\n';
}

}  // namespace stillwatch::cli
