#include "cli/locate_arguments.h"
#include "cli/locate_summary.h"
#include "cli/terminal.h"

namespace stillwatch::cli {
namespace {

class Locate final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", inputs_, "Videos, images, folders of them, camera URLs or V4L2 devices").required();
    arguments
        .add("--output", outputs_, "A .jsonl, .csv, .txt (MOT), .json (COCO), .mp4, .jpg or .png file; may be repeated")
        .repeatable();
    arguments.json(json_);
    locate_.declare(arguments);
  }

  void run() override {
    run_and_print({inputs_, {outputs_.begin(), outputs_.end()}, locate_.options()}, wants_json(json_));
  }

 private:
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  bool json_ = false;
  LocateArguments locate_;
};

const Registered<Locate> registered("locate", "Find and follow objects");

}  // namespace
}  // namespace stillwatch::cli
