#pragma once

#include <span>
#include <string>
#include <vector>

#include "stillwatch/scene/lessons.h"
#include "stillwatch/scene/model.h"

namespace stillwatch::scene {

/// The paper's Q: the accuracy under which a model is not good enough.
inline constexpr double kUsualQuality = 0.7;

/// A model's prediction for a lesson that it had not been fitted to.
struct Guess {
  int lesson = 0;
  int state = 0;  ///< The right one.
  Answer answer;  ///< From the mean of its frames' probabilities.
  int frames = 0;
  int frames_right = 0;
};

struct TrainOptions {
  Method method = Method::automatic;
  /// With several, the cheapest is taken that is within a point of the best. List the cheap ones first: the rest are
  /// not tried once none could beat those by a point.
  std::vector<BackboneSource> backbones = {{"mobilenetv3"}, {"resnet18"}, {"dinov2"}};
};

struct BackboneTrial {
  std::string name;
  double accuracy = 0;
  double cost_per_picture = 0;  ///< In the units of LessonOptions::meter.
  int frames = 0;
};

/// The cheapest that is within a point of the best.
BackboneTrial cheapest_near_best(const std::vector<BackboneTrial>& trials);

struct Training {
  Model model;
  std::vector<Guess> held_out;
  std::vector<BackboneTrial> trials;  ///< Empty if there was no choice to make.
  /// The states with a single clip or only near-duplicates, whose held-out figures are optimistic.
  std::vector<std::string> thin_states;
};

/// Trains on the lessons with these indices. Their labels become the states, in alphabetical order.
Training train(Lessons& lessons, std::span<const int> indices, const TrainOptions& options = {});

/// Joins the answers for the frames of each lesson.
std::vector<Guess> guesses_of(std::span<const Example> examples, std::span<const Answer> answers);

/// Fits the model's heads and novelty detector to examples whose folds are set, and sets its accuracy and replay
/// examples. Marks the examples that held-out heads got right, and returns those heads' answers.
std::vector<Answer> fit_model(Model& model, std::span<Example> examples, Lessons& lessons);

}  // namespace stillwatch::scene
