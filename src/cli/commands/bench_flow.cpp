#include <format>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/command.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/pipeline/bench/flow_bench.h"

namespace stillwatch::cli {
namespace {

Size parse_size(const std::string& text) {
  std::istringstream words(text);
  Size size;
  char times = 0;
  require(words >> size.width >> times >> size.height && times == 'x' && words.eof(),
          "--size takes WIDTHxHEIGHT, such as 720x405, not {}", text);
  return size;
}

Json describe(const pipeline::FlowTiming& timing, int threads) {
  const auto ms = [](double seconds) { return std::round(seconds * 1e6) / 1e3; };
  return {{"width", timing.size.width},
          {"height", timing.size.height},
          {"settings", timing.settings},
          {"simd", timing.instruction_set},
          {"ms", ms(timing.ours)},
          {"opencv_ms", ms(timing.opencv)},
          {"speedup", timing.opencv / timing.ours},
          {"streaming_ms", ms(timing.streaming)},
          {"threads", threads},
          {"threaded_ms", ms(timing.threaded)},
          {"dis_fast_ms", ms(timing.dis_fast)},
          {"dis_medium_ms", ms(timing.dis_medium)},
          {"endpoint_error", timing.agreement.endpoint_error},
          {"same_mask", timing.agreement.same_mask}};
}

void print_timings(const std::vector<pipeline::FlowTiming>& timings, int threads) {
  std::vector<std::vector<std::string>> rows = {{"size", "settings", "SIMD", "ours", "OpenCV", "lead", "streaming",
                                                 std::format("threads: {}", threads), "DIS fast", "DIS medium",
                                                 "error px", "same mask"}};
  const auto ms = [](double seconds) { return std::format("{:.2f}", 1e3 * seconds); };
  for (const pipeline::FlowTiming& timing : timings) {
    rows.push_back({std::format("{}x{}", timing.size.width, timing.size.height), timing.settings,
                    timing.instruction_set, ms(timing.ours), ms(timing.opencv),
                    std::format("{:.1f}x", timing.opencv / timing.ours), ms(timing.streaming), ms(timing.threaded),
                    ms(timing.dis_fast), ms(timing.dis_medium), std::format("{:.4f}", timing.agreement.endpoint_error),
                    std::format("{:.2f} %", 100 * timing.agreement.same_mask)});
  }
  print_table(rows);
  print_line("Times are the least milliseconds for a pair of frames, on one thread unless the column says otherwise.");
  print_line("Error and mask are against OpenCV's Farnebäck, on the worst pair. DIS is a different method.");
}

class BenchFlow final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", options_.input, "A video or a folder of stills [a rendered, crowded yard]");
    arguments.add("--size", sizes_, "WIDTHxHEIGHT; may be a list [320x240,720x405,1920x1080]").comma_separated();
    arguments.add("--rounds", options_.rounds, "How often each contender is timed");
    arguments.add("--output", output_, "Also write the figures to this .json or .jsonl file");
    arguments.threads(options_.threads);
    arguments.json(json_);
  }

  void run() override {
    const std::string extension = extension_of(output_);
    require(output_.empty() || extension == ".json" || extension == ".jsonl", "--output must end in .json or .jsonl");
    if (!sizes_.empty()) options_.sizes.clear();
    for (const std::string& size : sizes_) options_.sizes.push_back(parse_size(size));
    const std::vector<pipeline::FlowTiming> timings = pipeline::bench_flow(options_, show_progress);

    Json records;
    std::string lines;
    for (const pipeline::FlowTiming& timing : timings) {
      records.push_back(describe(timing, options_.threads));
      lines += (lines.empty() ? "" : "\n") + records.back().dump();
    }
    if (!output_.empty()) write_file(output_, (extension == ".json" ? records.dump() : lines) + '\n');
    if (wants_json(json_)) {
      print_line(lines);
    } else {
      print_timings(timings, options_.threads);
    }
  }

 private:
  pipeline::FlowBenchOptions options_;
  std::vector<std::string> sizes_;
  std::filesystem::path output_;
  bool json_ = false;
};

const Registered<BenchFlow> kBenchFlow("bench flow", "Time flow against OpenCV's Farnebäck and DIS");

}  // namespace
}  // namespace stillwatch::cli
