#include <spdlog/spdlog.h>

#include <format>

#include "cli/group_summary.h"
#include "cli/locate_arguments.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/pipeline/batch/bad_inputs.h"
#include "stillwatch/pipeline/discover_job.h"
#include "stillwatch/pipeline/discovery_export.h"

namespace stillwatch::cli {
namespace {

class Discover final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", job_.inputs, "Videos, images, folders of them or cameras; none to regroup or export");
    arguments.add("--output", job_.folder, "The folder of groups; an earlier one is added to").required();
    arguments.add("--separation", job_.grouping.separation,
                  "How clearly a group must stand apart; less gives more groups");
    const std::string exporting = "A data set of the named tracks";
    arguments.add("--yolo", yolo_, "Write one in YOLO's layout into this new folder").group(exporting);
    arguments.add("--coco", coco_, "Write one in COCO's layout into this new folder").group(exporting);
    arguments.add("--validation", validation_, "The share of each name's tracks to hold out").group(exporting);
    arguments.json(json_);
    locate_.declare(arguments);
  }

  void run() override {
    std::vector<pipeline::ExportOptions> exports;
    if (!yolo_.empty()) exports.push_back({pipeline::DataSetFormat::yolo, yolo_, validation_});
    if (!coco_.empty()) exports.push_back({pipeline::DataSetFormat::coco, coco_, validation_});
    for (const pipeline::ExportOptions& options : exports) options.check();
    const pipeline::DiscoveryFolder folder(job_.folder);
    require(!job_.folder.empty(), "--output must name a folder");
    require(!job_.inputs.empty() || std::filesystem::exists(folder.groups_path()),
            "INPUT is required, since {} has no groups yet", job_.folder.string());

    const std::vector<std::string> failures =
        job_.inputs.empty() && !exports.empty() ? std::vector<std::string>() : discover(folder);
    for (const pipeline::ExportOptions& options : exports) {
      const auto [images, boxes, classes] = pipeline::export_data_set(folder, options, show_progress);
      spdlog::info("wrote {} images with {} boxes of {} classes to {}", images, boxes, classes,
                   options.folder.string());
    }
    pipeline::throw_if_any(failures);
  }

 private:
  /// Returns what went wrong with inputs.
  std::vector<std::string> discover(const pipeline::DiscoveryFolder& folder) {
    job_.locate = locate_.options();
    const pipeline::DiscoverSummary summary = pipeline::run_job(job_, show_progress);
    if (summary.skipped > 0) spdlog::info("inputs that {} had already: {}", job_.folder.string(), summary.skipped);
    print_groups(summary.catalogue, wants_json(json_));
    if (!wants_json(json_)) {
      print_line(
          std::format("Tracks: {}, of which {} are new. Open {} to see them, and name groups with stillwatch name.",
                      summary.catalogue.tracks(), summary.new_tracks, folder.sheet_path().string()));
    }
    return summary.failures;
  }

  pipeline::DiscoverJob job_;
  std::filesystem::path yolo_;
  std::filesystem::path coco_;
  double validation_ = pipeline::ExportOptions().validation;
  bool json_ = false;
  LocateArguments locate_;
};

const Registered<Discover> kDiscover("discover", "Group the objects in footage by kind");

}  // namespace
}  // namespace stillwatch::cli
