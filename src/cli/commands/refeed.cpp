#include <spdlog/spdlog.h>

#include <format>
#include <nlohmann/json.hpp>

#include "cli/scene_arguments.h"
#include "cli/scene_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/json.h"
#include "stillwatch/scene/refeeding.h"

namespace stillwatch::cli {
namespace {

using enum fit::Refeed::Outcome;

Json describe(const fit::Comparison& comparison) {
  if (comparison.examples == 0) return nullptr;
  return {{"frames", comparison.examples}, {"before", comparison.old_model}, {"after", comparison.new_model}};
}

class Refeed final : public Command {
 public:
  void declare(Arguments& arguments) override {
    scene_.declare_data(arguments);
    arguments.add("--model", model_, "The model to score, and to replace by a better one").required();
    arguments.add("--output", output_, "Write the resulting model here, and leave --model as it is");
    scene_.declare_quality(arguments, "Q: the accuracy on the new frames under which to retrain");
    scene_.declare(arguments, "auto replays the earlier examples; paper retrains on the mistakes alone");
  }

  void run() override {
    const scene::RefeedOptions options{scene_.method(), scene_.quality()};
    const scene::LessonOptions reading = scene_.reading();
    const scene::Model model = scene::Model::load(model_);
    const std::vector<pipeline::LabelledFile> files = pipeline::read_labelled(scene_.data(), model.states);
    if (!output_.empty()) scene_.check_output(output_);
    const scene::Refeeding result = scene::refeed(model, pipeline::lessons_of(files, options.method), reading, options);
    const std::filesystem::path& target = output_.empty() ? model_ : output_;
    if (result.model || !output_.empty()) (result.model ? *result.model : model).save(target);

    for (size_t i = model.states.size(); i < result.states.size(); ++i) {
      spdlog::warn("\"{}\" is a new state, and was {}", result.states[i], result.model ? "added" : "not learned");
    }
    const auto score = pipeline::SceneScore::of(result.before, files, result.states);
    if (scene_.json()) {
      print_json(result, score, target);
      spdlog::info("{}", verdict(result, target));
    } else {
      print_summary(result, score);
      print_line('\n' + verdict(result, target));
    }
  }

 private:
  std::string verdict(const scene::Refeeding& result, const std::filesystem::path& target) const {
    const double quality = scene_.quality();
    if (result.gate.outcome == not_needed) {
      return std::format("{} of the new frames were right, which meets Q = {}: the model is unchanged.",
                         percent(result.accuracy), quality);
    }
    if (result.gate.outcome == kept) return "The retrained model is worse on held-out data: kept the old model.";
    const fit::Comparison& recent = result.gate.trial->recent;
    const bool falls_short = recent.examples > 0 && recent.new_model < quality;
    return std::format("Wrote the retrained model to {}.{}", target.string(),
                       falls_short ? std::format(" It is still under Q = {}.", quality) : "");
  }

  void print_json(const scene::Refeeding& result, const pipeline::SceneScore& score,
                  const std::filesystem::path& target) const {
    const fit::Trial trial = result.gate.trial.value_or(fit::Trial());
    Json record = {{"model", target.string()},
                   {"outcome", result.model ? "replaced" : (result.gate.outcome == kept ? "kept" : "not_needed")},
                   {"quality", scene_.quality()},
                   {"new", describe(trial.recent)},
                   {"earlier", describe(trial.earlier)}};
    describe_score(score, record);
    print_line(json_text(record));
  }

  void print_summary(const scene::Refeeding& result, const pipeline::SceneScore& score) const {
    print_score("Accuracy before", score);
    if (!result.gate.trial) return;
    std::vector<std::vector<std::string>> rows = {{"", "frames", "old model", "retrained"}};
    const char* earlier = scene_.method() == scene::Method::paper ? "earlier" : "earlier, held out";
    for (const auto& [name, comparison] :
         {std::pair{"new, held out", result.gate.trial->recent}, std::pair{earlier, result.gate.trial->earlier}}) {
      if (comparison.examples == 0) continue;
      rows.push_back(
          {name, std::to_string(comparison.examples), percent(comparison.old_model), percent(comparison.new_model)});
    }
    print_line("");
    print_table(rows);
  }

  SceneArguments scene_;
  std::filesystem::path model_;
  std::filesystem::path output_;
};

const Registered<Refeed> kRefeed("refeed", "Score a model on new labelled frames, and retrain it if it falls short");

}  // namespace
}  // namespace stillwatch::cli
