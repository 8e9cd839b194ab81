#include "cli/batch_arguments.h"
#include "cli/locate_arguments.h"
#include "cli/locate_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/service/counting.h"

namespace stillwatch::cli {
namespace {

class Locate final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", inputs_, "Videos, images, folders of them, camera URLs or V4L2 devices").required();
    batch_.declare(arguments, "A .jsonl, .csv, .txt (MOT), .json (COCO), .mp4, .jpg or .png file");
    arguments.json(json_);
    locate_.declare(arguments);

    const std::string live = "Cameras";
    arguments.flag("--udp", camera_.udp, "RTSP over UDP").group(live);
    arguments.add("--timeout", camera_.timeout, "Seconds that a camera may stay silent").group(live);
    arguments.add("--reconnect", camera_.reconnect, "Seconds for which a camera that fails is tried again").group(live);
    arguments.flag("--endless", camera_.endless, "Poll a snapshot URL or loop a video, and never give up").group(live);

    const std::string places = "Zones, lines and rules";
    arguments.add("--config", counting_.config, "A configuration file of stillwatch serve").group(places);
    arguments.add("--camera", counting_.camera, "Which of its cameras the footage is from").group(places);
    arguments.add("--start-time", counting_.start_time, "When the footage begins, such as \"2026-03-01 07:30\"")
        .group(places);
    arguments.add("--counts", counting_.counts, "A .csv file of counts for each quarter of an hour").group(places);
    arguments.add("--events", counting_.events, "A .jsonl file of events").group(places);
  }

  void run() override {
    pipeline::LocateJob job{inputs_, batch_.files(), locate_.options(), batch_.options()};
    job.options.read.udp = camera_.udp;
    job.options.read.timeout = camera_.timeout;
    job.options.read.reconnect = camera_.reconnect;
    job.options.read.endless = camera_.endless;
    if (counting_.config.empty()) {
      require(counting_ == service::CountingOptions(), "--camera, --start-time, --counts and --events need --config");
      run_and_print(job, wants_json(json_));
      return;
    }
    service::Counting counting(counting_, job);
    try {
      run_and_print(job, wants_json(json_));
    } catch (const Error&) {
      counting.finish(false);
      throw;
    }
    counting.finish(true);
  }

 private:
  std::vector<std::string> inputs_;
  BatchArguments batch_;
  bool json_ = false;
  LocateArguments locate_;
  media::ReadOptions camera_;
  service::CountingOptions counting_;
};

const Registered<Locate> kLocate("locate", "Find and follow objects");

}  // namespace
}  // namespace stillwatch::cli
