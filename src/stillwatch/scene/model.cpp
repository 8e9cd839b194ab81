#include "stillwatch/scene/model.h"

#include "stillwatch/fit/refeed.h"

namespace stillwatch::scene {

Observation Model::observe(const Features& features, double time, Method by) const {
  return {time, heads.probabilities(features), by == Method::paper ? Sight::familiar : novelty.judge(features)};
}

void Model::remember(std::span<const Example> taught, const Describer& describer) {
  constexpr int kMostExamples = 2000;  // It bounds the size of the file and the time of a reFeed.
  std::vector<Example> kept;
  for (const int i : fit::choose_replay(states_of(taught), kMostExamples)) kept.emplace_back(taught[i]).weight = 1;
  examples = std::move(kept);
  novelty = NoveltyDetector::learn(examples, describer.describe_covers());
}

}  // namespace stillwatch::scene
