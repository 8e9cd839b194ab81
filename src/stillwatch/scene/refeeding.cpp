#include "stillwatch/scene/refeeding.h"

#include <algorithm>

#include "stillwatch/core/error.h"

namespace stillwatch::scene {
namespace {

constexpr float kMistakeWeight = 2;

double share_right(std::span<const Example> examples) {
  return static_cast<double>(std::ranges::count(examples, true, &Example::held_out_right)) /
         static_cast<double>(std::max<size_t>(examples.size(), 1));
}

fit::Comparison compare(std::span<const Example> before, std::span<const Example> after) {
  return {share_right(before), share_right(after), static_cast<int>(before.size())};
}

/// Marks the examples that the model gets right, and returns its answers.
std::vector<Answer> score(const Model& model, std::span<Example> examples, Method method) {
  std::vector<Answer> answers;
  for (Example& example : examples) {
    answers.push_back(Answer::of(model.observe(*example.features, 0, method)));
    example.held_out_right = answers.back().state == example.state;
  }
  return answers;
}

/// The earlier examples and then the new, with folds.
std::vector<Example> joined(const Model& model, const std::vector<Example>& recent) {
  std::vector<Example> all = model.examples;
  const int first_free_input = std::ranges::max(all, {}, &Example::input).input + 1;
  for (const Example& example : recent) all.emplace_back(example).input += first_free_input;
  assign_folds(all, model.examples.size());
  return all;
}

fit::Trial retrain_with_replay(const Model& model, const std::vector<Example>& recent, Lessons& lessons,
                               Model& candidate) {
  std::vector<Example> all = joined(model, recent);
  const std::span<Example> added = std::span(all).last(recent.size());
  for (Example& example : added) example.weight = example.held_out_right ? 1 : kMistakeWeight;
  fit_model(candidate, all, lessons);
  return {compare(recent, added), compare(model.examples, std::span(all).first(model.examples.size()))};
}

fit::Trial retrain_on_mistakes(const Model& model, const std::vector<Example>& recent, Lessons& lessons,
                               Model& candidate) {
  if (candidate.states.size() > model.states.size()) {
    throw Error("the model has no state \"{}\", and the paper's method cannot add one", candidate.states.back());
  }
  const std::vector<Example> all = joined(model, recent);
  std::vector<Example> mistakes;
  std::vector<Example> held_out;
  for (const Example& example : std::span(all).last(recent.size())) {
    if (example.fold % 2 == 1) {
      held_out.push_back(example);
    } else if (!example.held_out_right) {
      mistakes.push_back(example);
    }
  }
  tune_heads(candidate.heads, mistakes, lessons.pool());
  candidate.remember(all, lessons.describer(model.backbone));

  const auto rescored = [&](const std::vector<Example>& before) {
    std::vector<Example> after = before;
    score(candidate, after, Method::paper);
    return compare(before, after);
  };
  const fit::Trial trial{rescored(held_out), rescored(model.examples)};
  if (!held_out.empty()) candidate.accuracy = trial.recent.new_model;
  return trial;
}

}  // namespace

Refeeding refeed(const Model& model, std::vector<Lesson> lessons, LessonOptions reading, const RefeedOptions& options) {
  if (model.examples.empty()) throw Error("reFeed needs the examples that the model was trained on");
  const bool paper = options.method == Method::paper;
  reading.region = model.region;
  reading.frame_pairs.motion &= !paper && model.method != Method::paper;
  Lessons source(std::move(lessons), std::move(reading));
  std::vector<Example> recent = source.examples(model.backbone, source.all());
  if (recent.empty()) throw Error("none of the new examples can be read");

  Model candidate = model;
  for (Example& example : recent) {
    const std::string& label = source[example.input].label;
    example.state = static_cast<int>(std::ranges::find(candidate.states, label) - candidate.states.begin());
    if (example.state == std::ssize(candidate.states)) candidate.states.push_back(label);
  }
  Refeeding result{candidate.states, guesses_of(recent, score(model, recent, options.method)), share_right(recent)};

  fit::Trial trial;
  result.gate = fit::refeed(result.accuracy, options.quality, [&] {
    trial = (paper ? retrain_on_mistakes : retrain_with_replay)(model, recent, source, candidate);
    return paper ? fit::Trial{trial.recent} : trial;
  });
  if (result.gate.trial) result.gate.trial = trial;
  if (result.gate.outcome == fit::Refeed::Outcome::replaced) result.model = std::move(candidate);
  return result;
}

}  // namespace stillwatch::scene
