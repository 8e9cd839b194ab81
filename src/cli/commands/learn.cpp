#include <spdlog/spdlog.h>

#include <format>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/terminal.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/locate/selection.h"
#include "stillwatch/pipeline/learn_job.h"

namespace stillwatch::cli {
namespace {

class Learn final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", job_.input, "A video, a folder of one camera's videos, or a camera").required();
    arguments.add("--output", job_.output, "The file to write, which then serves as --detector").required();
    arguments.add("--start", job_.read.start, "Seconds to skip");
    arguments.add("--end", job_.read.end, "Seconds at which to stop; for a camera, a minute after the start");
    arguments.add("--detector", job_.teacher.name, "The teacher: a built-in name or a model file");
    arguments.add(config::named(job_.teacher.fields(), {"detector_family", "labels"}));
    arguments.add("--budget", job_.budget, "The most CPU seconds that the teacher may use on a second of footage");
    arguments.add("--quality", job_.quality, "Q, as for locate: warns if the student would not answer at it");
    arguments.add(config::named(selection_.fields(), {"mask"}));
    arguments.runtime(job_.teacher.runtime);
    arguments.json(json_);
  }

  void run() override {
    job_.masks = selection_.masks;
    job_.read.cancelled = interrupted;
    const pipeline::LearnReport report = pipeline::run_job(job_, show_progress);
    const distill::Agreement& held_out = report.held_out;
    const double pass_mark = distill::LearningOptions{job_.quality}.pass_mark();
    const bool passes = held_out.score() >= pass_mark;
    if (wants_json(json_)) {
      const nlohmann::ordered_json record{{"output", job_.output.string()},
                                          {"teacher", report.teacher},
                                          {"frames", report.frames},
                                          {"boxes", report.boxes},
                                          {"held_out_frames", report.held_out_frames},
                                          {"held_out_boxes", static_cast<int>(held_out.teachers)},
                                          {"agreement", held_out.score()},
                                          {"recall", held_out.shared / held_out.teachers},
                                          {"precision", held_out.shared / std::max(held_out.students, 1.0)},
                                          {"passes", passes},
                                          {"cpu_seconds", process_cpu_seconds()}};
      print_line(json_text(record));
    } else {
      print_summary(report);
    }
    if (!passes) {
      spdlog::warn(
          "the student agrees with its teacher on under {:.0f} %, so the teacher will mostly answer: use longer "
          "footage",
          100 * pass_mark);
    }
  }

 private:
  void print_summary(const pipeline::LearnReport& report) const {
    print_line(std::format("Learned from {} frames labelled by {}:", report.frames, report.teacher));
    std::vector<std::vector<std::string>> rows = {{"label", "boxes"}};
    for (const auto& [label, count] : report.boxes) rows.push_back({label, std::to_string(count)});
    print_table(rows);
    const distill::Agreement& held_out = report.held_out;
    print_line(
        std::format("Agreement on the last {} frames, held out: {:.0f} % ({:.0f} of the teacher's {:.0f} boxes, and "
                    "{:.0f} others).",
                    report.held_out_frames, 100 * held_out.score(), held_out.shared, held_out.teachers,
                    held_out.students - held_out.shared));
    print_line(std::format("Wrote {0}. To use it: stillwatch locate INPUT --detector {0}", job_.output.string()));
  }

  pipeline::LearnJob job_;
  locate::Selection selection_;
  bool json_ = false;
};

const Registered<Learn> kLearn("learn", "Fit a camera its own small detector, with no labels");

}  // namespace
}  // namespace stillwatch::cli
