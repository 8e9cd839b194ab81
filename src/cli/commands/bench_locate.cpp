#include <algorithm>

#include "cli/meter_arguments.h"
#include "cli/reports/locate_bench_report.h"
#include "cli/terminal.h"
#include "stillwatch/core/files.h"

namespace stillwatch::cli {
namespace {

/// Those of `all` that are named among `words`.
template <class T>
std::vector<T> named(const std::vector<std::string>& words, std::vector<T> all) {
  std::erase_if(all, [&](T value) { return !std::ranges::contains(words, name_of(value)); });
  return all;
}

void print_study(const pipeline::LocateBench& bench) {
  for (const measure::Table& table : tables_of(bench)) {
    print_line(table.title);
    print_table(table.rows);
    print_line(table.note.empty() ? "" : table.note + '\n');
  }
  for (const std::string& line : bench.skipped) print_line("Could not run " + line);
  for (const std::string& sentence : bench.meter.sentences()) print_line(sentence);
  print_line(advice_of(bench));
}

class BenchLocate final : public Command {
 public:
  void declare(Arguments& arguments) override {
    detect::DetectorOptions& loading = options_.loading;
    arguments.add("INPUT", options_.input, "A video, or the folder of a labelled clip").required();
    arguments.add("--detector", options_.detectors, "A built-in name, a model file, or none; takes several");
    arguments.add(config::named(loading.fields(), {"detector_family", "labels"}));
    arguments.add("--precision", precisions_, "Only these; auto is all")
        .comma_separated()
        .one_of({nets::kPrecisionNames.begin(), nets::kPrecisionNames.end()});
    arguments.add("--device", devices_, "Only these [all that this machine has]")
        .comma_separated()
        .one_of({nets::kDeviceNames.begin(), nets::kDeviceNames.end()});
    arguments.add("--steps", options_.steps, "Timed steps of each run; the paper's are 800 [about a minute in all]");
    arguments.add("--rate", options_.rate, "Frames taken from each second of the video");
    arguments.add("--output", outputs_, "A .json, .csv or .html file; may be repeated").repeatable();
    arguments.add(config::named(loading.fields(), {"models"}));
    arguments.threads(loading.runtime.threads);
    arguments.json(json_);
    declare_meter(arguments, options_.meter);
  }

  void run() override {
    using enum nets::Precision;
    using enum nets::Device;
    options_.precisions = named<nets::Precision>(precisions_, {fp32, fp16, int8});
    options_.devices = named<nets::Device>(devices_, {cpu, cuda, tensorrt, dla});
    options_.loading.runtime.progress = show_progress;
    for (const std::string& output : outputs_) {
      check_report_name(output);
      const AtomicFile trial(output);  // Fails now, and not after the study, if it cannot be written.
    }
    const pipeline::LocateBench bench = pipeline::bench_locate(options_, show_progress);
    for (const std::string& output : outputs_) write_file(output, report_for(bench, output));
    if (wants_json(json_)) {
      print_line(json_of(bench, false));
    } else {
      print_study(bench);
    }
  }

 private:
  pipeline::LocateBenchOptions options_;
  std::vector<std::string> precisions_;
  std::vector<std::string> devices_;
  std::vector<std::string> outputs_;
  bool json_ = false;
};

const Registered<BenchLocate> kBenchLocate("bench locate",
                                           "Compare precisions and devices by time, energy and accuracy");

}  // namespace
}  // namespace stillwatch::cli
