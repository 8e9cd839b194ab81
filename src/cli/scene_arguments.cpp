#include "cli/scene_arguments.h"

#include "cli/meter_arguments.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/nets/catalogue.h"
#include "stillwatch/pipeline/bench/scene_bench.h"
#include "stillwatch/pipeline/datasets/scene_data.h"

namespace stillwatch::cli {

void SceneArguments::declare(Arguments& arguments, const std::string& method_help) {
  config::Fields method = config::named(filter_.fields(), {"method"});
  method.front().help = method_help;
  arguments.add(method);
  arguments.add(reading_.frame_pairs.fields());
  arguments.json(json_);
  arguments.runtime(reading_.runtime);
}

void SceneArguments::declare_data(Arguments& arguments) {
  arguments.add("DATA", data_, "A folder with a folder of stills or clips for each state, or a CSV of path and label")
      .required();
}

void SceneArguments::declare_region(Arguments& arguments) {
  arguments
      .add("--region", region_,
           "Look only at LEFT,TOP,WIDTH,HEIGHT or the polygon X,Y,X,Y..., in fractions of the frame")
      .comma_separated();
}

void SceneArguments::declare_backbone(Arguments& arguments) {
  backbone_ = "auto";
  arguments.add("--backbone", backbone_,
                nets::built_in_names(nets::Role::backbone) +
                    " or an ONNX file; auto takes the cheapest that is within a point of the best");
  declare_meter(arguments, meter_);
}

void SceneArguments::declare_quality(Arguments& arguments, const std::string& help) {
  arguments.add("--quality", quality_, help);
}

void SceneArguments::declare_window(Arguments& arguments) {
  arguments.add(config::named(filter_.fields(), {"window"}));
}

double SceneArguments::quality() const {
  require(quality_ >= 0 && quality_ <= 1, "--quality must be from 0 to 1, not {:.15g}", quality_);
  return quality_;
}

bool SceneArguments::json() const { return wants_json(json_); }

scene::LessonOptions SceneArguments::reading() const {
  scene::LessonOptions options = reading_;
  options.frame_pairs.motion &= method() != scene::Method::paper;
  if (!region_.empty()) options.region = Region::from_numbers(region_);
  options.progress = show_progress;
  if (backbone_ == "auto") options.meter = pipeline::cost_meter(meter_);
  return options;
}

scene::TrainOptions SceneArguments::training() const { return {method(), pipeline::backbones_named(backbone_)}; }

void SceneArguments::check_output(const std::filesystem::path& output) const {
  std::error_code absent;
  for (const std::filesystem::path& input : {data_, data_ / "labels.csv", std::filesystem::path(backbone_)}) {
    require(!std::filesystem::equivalent(input, output, absent), "--output {} would replace an input", output.string());
  }
  const AtomicFile never_committed(output);
}

}  // namespace stillwatch::cli
