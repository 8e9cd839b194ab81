#include "stillwatch/scene/training.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/fit/refeed.h"

namespace stillwatch::scene {
namespace {

constexpr int kMostStates = 64;
// Backbones are compared on at most this many frames, so that a slow one which loses costs a bounded time.
constexpr int kMostTrialFrames = 400;

/// By more than a point.
bool beats(double accuracy, double other) { return accuracy > other + 0.01 + 1e-9; }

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

std::vector<BackboneTrial> try_backbones(Lessons& lessons, const std::vector<Example>& examples, int states,
                                         const TrainOptions& options) {
  std::vector<Example> sample;
  for (const int i : fit::choose_replay(states_of(examples), kMostTrialFrames)) sample.push_back(examples[i]);
  std::vector<BackboneTrial> trials;
  for (const BackboneSource& backbone : options.backbones) {
    try {
      lessons.describer(backbone);
    } catch (const Error& error) {
      lessons.options().progress("", 0, 0);  // Throws again if the user interrupted.
      spdlog::warn("going on without {}: {}", backbone.name, error.what());
      continue;
    }
    sample = lessons.seen_by(backbone, sample);
    const FittedHeads fitted = fit_heads(sample, states, options.method, lessons.pool(), lessons.options().progress);
    const double accuracy = accuracy_of(guesses_of(sample, answers_of(fitted.held_out)));
    trials.push_back({backbone.name, accuracy, lessons.cost_per_picture(backbone), static_cast<int>(sample.size())});
    if (!beats(1, accuracy)) break;
  }
  return trials;
}

}  // namespace

BackboneTrial cheapest_near_best(const std::vector<BackboneTrial>& trials) {
  const double best = std::ranges::max(trials, {}, &BackboneTrial::accuracy).accuracy;
  return std::ranges::min(trials, {}, [&](const BackboneTrial& trial) {
    return std::pair(beats(best, trial.accuracy), trial.cost_per_picture);
  });
}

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
  for (auto [example, answer] : std::views::zip(examples, answers))
    example.held_out_right = answer.state == example.state;
  model.heads = std::move(fitted.heads);
  model.accuracy = static_cast<double>(std::ranges::count(examples, true, &Example::held_out_right)) /
                   static_cast<double>(examples.size());
  model.remember(examples, lessons.describer(model.backbone));
  return answers;
}

Training train(Lessons& lessons, std::span<const int> indices, const TrainOptions& options) {
  require(!options.backbones.empty(), "training needs a backbone");
  check_labels(lessons, indices);
  std::vector<Example> examples = lessons.examples(options.backbones.front(), indices);
  Training blank{{.method = options.method, .region = lessons.options().region}};
  blank.model.states = name_states(lessons, indices, examples);
  for (const int state : assign_folds(examples)) blank.thin_states.push_back(blank.model.states[state]);

  const auto train_with = [&](const BackboneSource& backbone) {
    Training training = blank;
    training.model.backbone = backbone;
    training.model.backbone.precision = lessons.describer(backbone).backbone().precision();
    std::vector<Example> seen = lessons.seen_by(backbone, examples);
    training.held_out = guesses_of(seen, fit_model(training.model, seen, lessons));
    return training;
  };
  Training training = train_with(options.backbones.front());
  const double accuracy = accuracy_of(training.held_out);
  if (options.backbones.size() == 1 || !beats(1, accuracy)) return training;

  std::vector<BackboneTrial> trials =
      try_backbones(lessons, examples, static_cast<int>(blank.model.states.size()), options);
  const BackboneTrial winner = cheapest_near_best(trials);
  // Accuracy on a sample is noisy, so its winner has to beat the first backbone on all the examples as well.
  if (winner.name != training.model.backbone.name && winner.accuracy > accuracy) {
    Training rival = train_with(*std::ranges::find(options.backbones, winner.name, &BackboneSource::name));
    if (beats(accuracy_of(rival.held_out), accuracy)) training = std::move(rival);
  }
  training.trials = std::move(trials);
  return training;
}

}  // namespace stillwatch::scene
