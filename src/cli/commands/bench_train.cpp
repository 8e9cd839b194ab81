#include <nlohmann/json.hpp>

#include "cli/meter_arguments.h"
#include "cli/scene_arguments.h"
#include "cli/scene_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/pipeline/bench/scene_bench.h"

namespace stillwatch::cli {
namespace {

class BenchTrain final : public Command {
 public:
  void declare(Arguments& arguments) override {
    scene_.declare_data(arguments);
    arguments.add("--backbone", backbones_, "Names or ONNX files to compare, with commas between [all five]")
        .comma_separated();
    arguments.add("--output", output_, "Also write an .html report with charts, or a .json file");
    scene_.declare_region(arguments);
    scene_.declare_quality(arguments, "Q: the accuracy under which ECTI is not defined");
    scene_.declare(arguments, "As for train");
    declare_meter(arguments, meter_);
  }

  void run() override {
    const std::string extension = extension_of(output_);
    require(output_.empty() || extension == ".html" || extension == ".json", "--output must end in .html or .json");
    if (!output_.empty()) scene_.check_output(output_);
    pipeline::TrainBenchJob job{scene_.data(), {scene_.method(), {}}, scene_.reading(), scene_.quality(), meter_};
    for (const std::string& name : backbones_) {
      job.training.backbones.append_range(pipeline::backbones_named(name));
    }
    const pipeline::TrainBench bench = pipeline::run_bench(job);
    if (!output_.empty()) write_file(output_, extension == ".html" ? bench.html() : json_text(bench.json()) + '\n');
    if (scene_.json()) {
      print_line(json_text(bench.json()));
      return;
    }
    print_table(bench.table().rows);
    print_line('\n' + bench.table().note);
    for (const std::string& sentence : bench.meter.sentences()) print_line(sentence);
    for (const std::string& sentence : bench.sentences()) print_line(sentence);
  }

 private:
  SceneArguments scene_;
  /// The cheap ones first, so that none starts on a chip that a slower one has heated.
  std::vector<std::string> backbones_ = {"mobilenetv3", "resnet18", "resnet50", "dinov2", "vgg16"};
  std::filesystem::path output_;
  measure::MeterOptions meter_;
};

const Registered<BenchTrain> kBenchTrain("bench train", "Compare the backbones by accuracy, time, energy and heat");

}  // namespace
}  // namespace stillwatch::cli
