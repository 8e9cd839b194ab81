#include <format>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/pipeline/flow_job.h"

namespace stillwatch::cli {
namespace {

std::string json_line(const pipeline::FlowPair& pair) {
  const flow::Statistics& flow = pair.statistics;
  const nlohmann::ordered_json record = {{"input", pair.input},
                                         {"pair", pair.number},
                                         {"frame", pair.frame},
                                         {"time", rounded(pair.time, 6)},
                                         {"width", pair.size.width},
                                         {"height", pair.size.height},
                                         {"mean_u", rounded(flow.mean_u, 6)},
                                         {"mean_v", rounded(flow.mean_v, 6)},
                                         {"mean_speed", rounded(flow.mean_speed, 6)},
                                         {"max_speed", rounded(flow.max_speed, 6)},
                                         {"moving", rounded(flow.moving, 6)},
                                         {"ms", rounded(pair.seconds * 1e3, 6)}};
  return json_text(record);
}

std::string readable_line(const pipeline::FlowPair& pair) {
  return std::format("frame {:6}  {:8.2f} s  mean {:6.2f} px  max {:6.1f} px  moving {:5.1f} %", pair.frame, pair.time,
                     pair.statistics.mean_speed, pair.statistics.max_speed, 100 * pair.statistics.moving);
}

class Flow final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", job_.inputs, "A video, a sequence of stills, a folder of either, or a camera").required();
    arguments.add("--output", job_.output, "A folder for Middlebury files, from 000001.flo");
    arguments.add("--rate", rate_, "Frames to take each second [all]");
    arguments.add(config::named(job_.read.fields(), {"start", "end"}));
    arguments.add("--simd", job_.instruction_set, "The instruction set, such as avx2 [the processor's best]");
    arguments.threads(job_.read.threads);
    arguments.json(json_);
    arguments.add(config::in_group("The method", job_.options.fields()));
  }

  void run() override {
    if (rate_) job_.read.rates = {*rate_};
    job_.read.cancelled = interrupted;
    const bool json = wants_json(json_);
    int64_t pairs = 0;
    double seconds = 0;
    const auto print = [&](const pipeline::FlowPair& pair) {
      print_line(json ? json_line(pair) : readable_line(pair));
      pairs = pair.number;
      seconds += pair.seconds;
    };
    pipeline::run_job(job_, print, show_progress);
    if (json) return;
    print_line(std::format("{} pair{}, {:.1f} ms of flow each{}", pairs, pairs == 1 ? "" : "s", 1e3 * seconds / pairs,
                           job_.output.empty() ? "" : ", written to " + job_.output.string()));
  }

 private:
  pipeline::FlowJob job_;
  std::optional<double> rate_;
  bool json_ = false;
};

const Registered<Flow> kFlow("flow", "Compute dense optical flow between consecutive frames");

}  // namespace
}  // namespace stillwatch::cli
