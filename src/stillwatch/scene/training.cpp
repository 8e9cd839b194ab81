#include "stillwatch/scene/training.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/fit/refeed.h"

namespace stillwatch::scene {
namespace {

constexpr double kPoint = 0.01;
constexpr int kMostStates = 64;
// Backbones are compared on at most this many frames, so that a slow one which loses costs a bounded time.
constexpr int kMostTrialFrames = 400;

std::vector<Answer> answers_of(const fit::Matrix& probabilities) {
  std::vector<Answer> answers(probabilities.rows());
  for (int i = 0; i < probabilities.rows(); ++i) {
    answers[i] = Answer::of({.probabilities = {probabilities[i].begin(), probabilities[i].end()}});
  }
  return answers;
}

double accuracy_of(const std::vector<Guess>& guesses) {
  const auto right =
      std::ranges::count_if(guesses, [](const Guess& guess) { return guess.answer.state == guess.state; });
  return static_cast<double>(right) / static_cast<double>(guesses.size());
}

/// Sets the examples' states, and returns the names.
std::vector<std::string> name_states(const Lessons& lessons, std::span<const int> indices,
                                     std::span<Example> examples) {
  std::set<std::string> labels;
  for (const Example& example : examples) labels.insert(lessons[example.input].label);
  for (const int lesson : indices) {
    if (!labels.contains(lessons[lesson].label)) throw Error("no example of \"{}\" can be read", lessons[lesson].label);
  }
  const std::vector<std::string> states(labels.begin(), labels.end());
  for (Example& example : examples) {
    example.state = static_cast<int>(std::ranges::find(states, lessons[example.input].label) - states.begin());
  }
  return states;
}

void check_labels(const Lessons& lessons, std::span<const int> indices) {
  std::set<std::string> labels;
  for (const int lesson : indices) labels.insert(lessons[lesson].label);
  if (labels.empty()) throw Error("there is nothing to train on");
  if (labels.size() < 2) throw Error("training needs at least two states, and all is \"{}\"", *labels.begin());
  if (labels.size() > kMostStates) throw Error("a model has at most {} states, not {}", kMostStates, labels.size());
}

/// Records a trial for each backbone that it tries, and returns the one to use.
const BackboneSource& choose_backbone(Lessons& lessons, const std::vector<Example>& examples,
                                      const TrainOptions& options, Training& training) {
  const auto held_out_accuracy = [&](const std::vector<Example>& some) {
    const FittedHeads fitted = fit_heads(some, static_cast<int>(training.model.states.size()), options.method,
                                         lessons.pool(), lessons.options().progress);
    return accuracy_of(guesses_of(some, answers_of(fitted.held_out)));
  };
  std::vector<Example> sample;
  for (const int i : fit::choose_replay(states_of(examples), kMostTrialFrames)) sample.push_back(examples[i]);

  double best = 0;
  for (const BackboneSource& backbone : options.backbones) {
    if (best + kPoint >= 1) break;
    try {
      lessons.describer(backbone);
    } catch (const Error& error) {
      lessons.options().progress("", 0, 0);  // Throws again if the user interrupted.
      spdlog::warn("going on without {}: {}", backbone.name, error.what());
      continue;
    }
    const double accuracy = held_out_accuracy(lessons.seen_by(backbone, sample));
    training.trials.push_back({backbone.name, accuracy, lessons.cost_per_picture(backbone)});
    best = std::max(best, accuracy);
  }
  const BackboneTrial& cheapest = *std::ranges::min_element(training.trials, {}, [&](const BackboneTrial& trial) {
    return std::pair(trial.accuracy < best - kPoint - 1e-9, trial.cost_per_picture);
  });
  return *std::ranges::find(options.backbones, cheapest.name, &BackboneSource::name);
}

}  // namespace

std::vector<Guess> guesses_of(std::span<const Example> examples, std::span<const Answer> answers) {
  std::vector<Guess> guesses;
  for (size_t first = 0, end = 0; first < examples.size(); first = end) {
    while (end < examples.size() && examples[end].input == examples[first].input) ++end;
    Guess guess{examples[first].input, examples[first].state, {}, static_cast<int>(end - first)};
    Observation mean{0, std::vector<float>(answers[first].probabilities.size()), Sight::strange};
    for (const Answer& answer : answers.subspan(first, end - first)) {
      for (size_t i = 0; i < mean.probabilities.size(); ++i)
        mean.probabilities[i] += answer.probabilities[i] / guess.frames;
      if (answer.state) mean.sight = Sight::familiar;
      if (answer.state == guess.state) ++guess.frames_right;
    }
    guess.answer = Answer::of(mean);
    guesses.push_back(std::move(guess));
  }
  return guesses;
}

std::vector<Answer> fit_model(Model& model, std::span<Example> examples, Lessons& lessons) {
  FittedHeads fitted = fit_heads(examples, static_cast<int>(model.states.size()), model.method, lessons.pool(),
                                 lessons.options().progress);
  const std::vector<Answer> answers = answers_of(fitted.held_out);
  for (size_t i = 0; i < examples.size(); ++i) examples[i].held_out_right = answers[i].state == examples[i].state;
  model.heads = std::move(fitted.heads);
  model.accuracy = static_cast<double>(std::ranges::count(examples, true, &Example::held_out_right)) /
                   static_cast<double>(examples.size());
  model.remember(examples, lessons.describer(model.backbone));
  return answers;
}

Training train(Lessons& lessons, std::span<const int> indices, const TrainOptions& options) {
  require(!options.backbones.empty(), "training needs a backbone");
  check_labels(lessons, indices);
  Training training;
  Model& model = training.model;
  std::vector<Example> examples = lessons.examples(options.backbones.front(), indices);
  model.method = options.method;
  model.region = lessons.options().region;
  model.states = name_states(lessons, indices, examples);
  for (const int state : assign_folds(examples)) training.thin_states.push_back(model.states[state]);

  const auto fit_with = [&](const BackboneSource& backbone) {
    model.backbone = backbone;
    model.backbone.precision = lessons.describer(backbone).backbone().precision();
    examples = lessons.seen_by(backbone, examples);
    training.held_out = guesses_of(examples, fit_model(model, examples, lessons));
  };
  fit_with(options.backbones.front());
  if (options.backbones.size() > 1 && accuracy_of(training.held_out) + kPoint < 1) {
    const BackboneSource& chosen = choose_backbone(lessons, examples, options, training);
    if (chosen.name != model.backbone.name) fit_with(chosen);
  }
  return training;
}

}  // namespace stillwatch::scene
