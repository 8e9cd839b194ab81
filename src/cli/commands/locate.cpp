#include <spdlog/spdlog.h>

#include "cli/batch_arguments.h"
#include "cli/locate_arguments.h"
#include "cli/locate_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/service/config/recorded_camera.h"

namespace stillwatch::cli {
namespace {

class Locate final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", inputs_, "Videos, images, folders of them, camera URLs or V4L2 devices").required();
    batch_.declare(arguments, "A .jsonl, .csv, .txt (MOT), .json (COCO), .mp4, .jpg or .png file");
    arguments.json(json_);
    locate_.declare(arguments);

    const std::string places = "Zones, lines and rules";
    arguments.add("--config", config_, "A configuration file of stillwatch serve").group(places);
    arguments.add("--camera", camera_, "Which of its cameras the footage is from").group(places);
    arguments.add("--start-time", counting_.start_time, "When the footage begins, such as \"2026-03-01 07:30\"")
        .group(places);
    arguments.add("--counts", counting_.counts, "A .csv file of counts for each quarter of an hour").group(places);
    arguments.add("--events", counting_.events, "A .jsonl file of events").group(places);
  }

  void run() override {
    pipeline::LocateJob job{inputs_, batch_.files(), locate_.options()};
    job.counting = counting_;
    job.batch = batch_.options(job.options.fields(), kVersion1LocateDefaults);
    if (config_.empty()) {
      require(camera_.empty() && counting_ == pipeline::CountingOptions(),
              "--camera, --start-time, --counts and --events need --config");
    } else {
      require(job.options.method == pipeline::LocateMethod::automatic,
              "--config needs tracks, which --method paper has not");
      job.check();
      job.options = service::options_of_camera(config_, camera_, locate_.given(), job);
      if (job.options.setup.layout.has_places() && counting_.counts.empty() && counting_.events.empty())
        spdlog::info("for what happens at the zones and lines, add --counts FILE.csv or --events FILE.jsonl");
    }
    run_and_print(job, wants_json(json_));
  }

 private:
  std::vector<std::string> inputs_;
  BatchArguments batch_;
  bool json_ = false;
  LocateArguments locate_;
  std::filesystem::path config_;
  std::string camera_;
  pipeline::CountingOptions counting_;
};

const Registered<Locate> kLocate("locate", "Find and follow objects");

}  // namespace
}  // namespace stillwatch::cli
