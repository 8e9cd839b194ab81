#include <format>
#include <nlohmann/json.hpp>

#include "cli/scene_arguments.h"
#include "cli/scene_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/pipeline/evaluation/scene_evaluation.h"

namespace stillwatch::cli {
namespace {

Json describe(const measure::ChangeScore& changes) {
  return {{"false_changes", changes.false_changes},
          {"followed", changes.delays.size()},
          {"mean_delay", changes.mean_delay() ? Json(*changes.mean_delay()) : Json()}};
}

Json describe(const pipeline::SceneEvaluation& result) {
  Json record = Json::object();
  describe_score(result.score, record);
  record.update({{"frames_unknown", result.frames_unknown}, {"joined", nullptr}, {"skipped", result.skipped}});
  for (const auto& [name, backbone, inputs] : result.folds) {
    record["folds"].push_back(
        {{"fold", name}, {"backbone", backbone}, {"inputs", inputs.total()}, {"accuracy", inputs.accuracy()}});
  }
  if (const auto& joined = result.joined) {
    record["joined"] = {{"true_changes", joined->filtered.true_changes},
                        {"single_frames", describe(joined->single_frames)},
                        {"filtered", describe(joined->filtered)},
                        {"frame_accuracy", joined->filtered_frames.accuracy()},
                        {"calibration_error", joined->filtered_frames.calibration_error()}};
  }
  return record;
}

void print_summary(const pipeline::SceneEvaluation& result) {
  std::vector<std::vector<std::string>> rows = {{"fold", "backbone", "files", "accuracy"}};
  for (const auto& [name, backbone, inputs] : result.folds) {
    rows.push_back({name, backbone, std::to_string(inputs.total()), percent(inputs.accuracy())});
  }
  print_table(rows);
  print_score("\nAccuracy", result.score);
  print_line(std::format("\nUnknown: {} of {} frames.", result.frames_unknown, result.score.frames));
  if (!result.joined) return;

  rows = {{"clips joined end to end", "false changes", "true changes followed", "mean delay"}};
  for (const auto& [name, changes] :
       {std::pair{"single frames", result.joined->single_frames}, std::pair{"filtered", result.joined->filtered}}) {
    rows.push_back({name, std::to_string(changes.false_changes),
                    std::format("{} of {}", changes.delays.size(), changes.true_changes),
                    changes.mean_delay() ? std::format("{:.1f} s", *changes.mean_delay()) : "-"});
  }
  print_line("");
  print_table(rows);
}

class EvalScene final : public Command {
 public:
  void declare(Arguments& arguments) override {
    scene_.declare_data(arguments);
    arguments.add("--model", model_, "Score this model; without it, train and test on different parts of the data");
    arguments.add("--folds", fold_column_, "The CSV column whose values are tested in turn [fold, if there is one]");
    arguments.add("--output", output_, "Also write the figures to this .json or .jsonl file");
    scene_.declare_backbone(arguments);
    scene_.declare_region(arguments);
    scene_.declare_window(arguments);
    scene_.declare(arguments, "As for train and classify");
  }

  void run() override {
    const std::string extension = extension_of(output_);
    require(output_.empty() || extension == ".json" || extension == ".jsonl", "--output must end in .json or .jsonl");
    if (!output_.empty()) scene_.check_output(output_);
    pipeline::SceneEvaluationJob job{scene_.data(),     nullptr,          fold_column_,
                                     scene_.training(), scene_.reading(), scene_.filter()};
    if (!model_.empty()) {
      require(job.reading.region.corners.empty() && job.training.backbones.size() > 1,
              "--model has its own region and backbone");
      job.model = std::make_shared<scene::Model>(scene::Model::load(model_, scene::Model::Part::without_examples));
    }
    const pipeline::SceneEvaluation result = pipeline::evaluate(job);
    const std::string line = json_text(describe(result));
    if (!output_.empty()) write_file(output_, line + '\n');
    scene_.json() ? print_line(line) : print_summary(result);
  }

 private:
  SceneArguments scene_;
  std::filesystem::path model_;
  std::filesystem::path output_;
  std::string fold_column_;
};

const Registered<EvalScene> kEvalScene("eval scene", "Score scene states on labelled stills or clips");

}  // namespace
}  // namespace stillwatch::cli
