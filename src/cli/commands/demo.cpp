#include <format>

#include "cli/locate_arguments.h"
#include "cli/locate_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/measure/box_score.h"
#include "stillwatch/pipeline/datasets/labelled_clips.h"

namespace stillwatch::cli {
namespace {

class Demo final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("VIDEO", video_, "Your own video, in place of the rendered yard");
    arguments.add("--output", folder_, "The folder to write into [stillwatch-demo]");
    arguments.json(json_);
    locate_.declare_for_files(arguments);
  }

  void run() override {
    pipeline::LocateJob job{{video_}, {folder_ / "annotated.mp4", folder_ / "objects.jsonl"}, locate_.options()};
    if (!video_.empty()) {
      run_and_print(job, json_);
      return;
    }
    const std::filesystem::path clip = folder_ / "yard";
    pipeline::write_clip(synthetic::Yard(), clip, job.options.detector.runtime.threads, show_progress);
    job.inputs = {pipeline::video_of_clip(clip)};
    std::vector<Located> results;
    run_and_print(job, json_, [&](const Located& located) { results.push_back(located); });
    if (json_) return;
    const measure::BoxScore score = measure::score_boxes(results, measure::read_box_truth(clip));
    print_line(
        std::format("Against the yard's ground truth: {:.0f} % of the objects found, {:.0f} % of the boxes right.",
                    score.strict(), score.precision()));
  }

 private:
  std::string video_;
  std::filesystem::path folder_ = "stillwatch-demo";
  bool json_ = false;
  LocateArguments locate_{{.rate = 5}};
};

const Registered<Demo> kDemo("demo", "Locate objects in a rendered yard or your video, and draw them on it");

}  // namespace
}  // namespace stillwatch::cli
