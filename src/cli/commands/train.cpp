#include <spdlog/spdlog.h>

#include <format>
#include <nlohmann/json.hpp>

#include "cli/scene_arguments.h"
#include "cli/scene_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/json.h"

namespace stillwatch::cli {
namespace {

class Train final : public Command {
 public:
  void declare(Arguments& arguments) override {
    scene_.declare_data(arguments);
    arguments.add("--output", output_, "The model file to write").required();
    scene_.declare_backbone(arguments);
    scene_.declare_region(arguments);
    scene_.declare_quality(arguments, "Q: the held-out accuracy under which to warn");
    scene_.declare(arguments, "auto blends several views and motion; paper is the published head on appearance");
  }

  void run() override {
    const double started = wall_seconds();
    const double quality = scene_.quality();
    const scene::TrainOptions options = scene_.training();
    const scene::LessonOptions reading = scene_.reading();
    const std::vector<pipeline::LabelledFile> files = pipeline::read_labelled(scene_.data());
    scene_.check_output(output_);
    scene::Lessons lessons(pipeline::lessons_of(files, options.method), reading);
    const scene::Training training = scene::train(lessons, lessons.all(), options);
    training.model.save(output_);

    const auto score = pipeline::SceneScore::of(training.held_out, files, training.model.states);
    if (scene_.json()) {
      print_json(training, score, lessons.skipped(), wall_seconds() - started);
    } else {
      print_summary(training, score, wall_seconds() - started);
    }
    for (const std::string& state : training.thin_states) {
      spdlog::warn("\"{}\" has only one clip, or pictures that are all alike, so its held-out figures say little",
                   state);
    }
    if (score.inputs.accuracy() < quality) {
      spdlog::warn("the held-out accuracy of {} is under Q = {}; check the labels, add examples, or try --region",
                   percent(score.inputs.accuracy()), quality);
    }
    for (const auto& [state, recall] : score.inputs.recall()) {
      if (recall >= 0.5 || score.inputs.accuracy() < quality) continue;
      spdlog::warn("only {} of \"{}\" was recognised; add examples of it", percent(recall), state);
    }
  }

 private:
  void print_json(const scene::Training& training, const pipeline::SceneScore& score,
                  const std::vector<std::string>& skipped, double seconds) const {
    const scene::Model& model = training.model;
    nlohmann::ordered_json record = {{"model", output_.string()},
                                     {"states", model.states},
                                     {"backbone", model.backbone.name},
                                     {"precision", nets::name_of(model.backbone.precision)},
                                     {"motion", model.heads.uses_motion()},
                                     {"quality", scene_.quality()},
                                     {"meets_quality", score.inputs.accuracy() >= scene_.quality()}};
    describe_score(score, record);
    record["tried"] = nlohmann::ordered_json::array();
    for (const auto& [name, accuracy, cost, frames] : training.trials) {
      record["tried"].push_back({{"backbone", name},
                                 {"frames", frames},
                                 {"accuracy", accuracy},
                                 {"cost", cost / training.trials[0].cost_per_picture}});
    }
    record.update({{"thin_states", training.thin_states}, {"skipped", skipped}, {"seconds", seconds}});
    print_line(json_text(record));
  }

  void print_summary(const scene::Training& training, const pipeline::SceneScore& score, double seconds) const {
    if (!training.trials.empty()) {
      std::vector<std::vector<std::string>> rows = {{"backbone tried", "frames", "accuracy", "cost"}};
      for (const auto& [name, accuracy, cost, frames] : training.trials) {
        rows.push_back({name, std::to_string(frames), percent(accuracy),
                        std::format("{:.1f}x", cost / training.trials[0].cost_per_picture)});
      }
      print_table(rows);
      print_line("");
    }
    print_score("Held-out accuracy", score);
    const scene::Model& model = training.model;
    print_line(std::format("\nWrote {} in {:.1f} s: {} states, from {} in {}{}.", output_.string(), seconds,
                           model.states.size(), model.backbone.name, nets::name_of(model.backbone.precision),
                           model.heads.uses_motion() ? " and motion" : ""));
  }

  SceneArguments scene_;
  std::filesystem::path output_;
};

const Registered<Train> kTrain("train", "Teach a model scene states from labelled stills or clips");

}  // namespace
}  // namespace stillwatch::cli
