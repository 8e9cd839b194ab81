// The default filter is a hidden Markov model in continuous time, in which the state may change at any moment. Frames
// are not independent as it assumes, so two things are added. Evidence per second is capped, so that a lorry which
// fools three frames, however thoroughly, does not outweigh the minute before. And since the posterior grows
// overconfident, the answer is its average with the recent mean of the frames' own calibrated probabilities.

#include "stillwatch/scene/filter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stillwatch/core/error.h"
#include "stillwatch/fit/loss.h"

namespace stillwatch::scene {
namespace {

constexpr int kPaperWindow = 7;

// All in seconds.
constexpr double kUsualStay = 60;     // In one state.
constexpr double kFreshView = 0.8;    // Frames closer than this share their evidence.
constexpr double kMeanMemory = 3.5;   // The time constant of the recent mean.
constexpr double kLongestHold = 2.5;  // Of the last state, through unfamiliar pictures.

constexpr double kMostEvidence = 1.4;  // Log odds a second.

double log_of(double probability) { return std::log(std::max(probability, 1e-30)); }

double log_of_sum(double log_a, double log_b) {
  return std::max(log_a, log_b) + std::log1p(std::exp(-std::abs(log_a - log_b)));
}

Answer unknown(size_t states) { return {std::nullopt, std::vector(states, 1.0F / states)}; }

Answer likeliest(std::vector<float> probabilities) {
  const int state = fit::arg_max(probabilities);
  return {state, std::move(probabilities)};
}

}  // namespace

Answer Answer::of(const Observation& observation) {
  return observation.sight == Sight::familiar ? likeliest(observation.probabilities)
                                              : unknown(observation.probabilities.size());
}

std::vector<double> log_paper_fold(const std::deque<Observation>& window, double accuracy) {
  const double log_accuracy = log_of(accuracy);
  std::vector<double> fold(window.front().probabilities.size());
  for (const Observation& observation : window) {
    for (size_t state = 0; state < fold.size(); ++state) {
      fold[state] += log_of(observation.probabilities[state]);
      if (&observation != &window.front()) fold[state] -= log_of_sum(fold[state], log_accuracy);
    }
  }
  return fold;
}

config::Fields FilterOptions::fields() {
  return {{"method", config::one_of(method, kMethodNames),
           "auto is a calibrated filter that can say unknown; paper is the published fold"},
          {"window", &window, "Frames that count towards an answer [7 for paper; auto lets them fade]",
           config::Range::from(1)}};
}

Filter::Filter(const FilterOptions& options, double accuracy) : options_(options), accuracy_(accuracy) {
  options.check();
  if (options.method == Method::paper) options_.window = options.window.value_or(kPaperWindow);
}

Answer Filter::add(const Observation& observation) {
  if (!options_.window) return belief_.add(observation);
  window_.push_back(observation);
  if (std::ssize(window_) > *options_.window) window_.pop_front();

  if (options_.method == Method::paper) {
    log_fold_ = log_paper_fold(window_, accuracy_);
    const double largest = std::ranges::max(log_fold_);
    std::vector<float> relative(log_fold_.size());
    std::ranges::transform(log_fold_, relative.begin(), [&](double u) { return static_cast<float>(u - largest); });
    return likeliest(fit::softmax(relative));
  }
  Belief belief;
  Answer answer;
  for (const Observation& earlier : window_) answer = belief.add(earlier);
  return answer;
}

Answer Filter::Belief::add(const Observation& observation) {
  const size_t states = observation.probabilities.size();
  const bool first = frames_ == 0;
  if (observation.sight != Sight::familiar) {
    const bool holds = observation.sight == Sight::strange && !first && observation.time - time_ <= kLongestHold;
    return holds ? answer() : unknown(states);
  }
  if (first) chain_ = mean_ = std::vector(states, 1.0 / states);
  update(observation.probabilities, first ? kFreshView : std::max(observation.time - time_, 0.0));
  time_ = observation.time;
  return first ? Answer::of(observation) : answer();
}

void Filter::Belief::update(std::span<const float> probabilities, double elapsed) {
  const double stay = std::exp(-elapsed / kUsualStay);
  const double freshness = std::min(elapsed / kFreshView, 1.0);
  const double limit = kMostEvidence * std::max(elapsed, kFreshView);
  const double share = std::max(1 - std::exp(-elapsed / kMeanMemory), 1 / ++frames_);
  const double best = log_of(std::ranges::max(probabilities));
  for (size_t state = 0; state < chain_.size(); ++state) {
    const double evidence = freshness * std::max(log_of(probabilities[state]) - best, -limit);
    chain_[state] = (stay * chain_[state] + (1 - stay) / chain_.size()) * std::exp(evidence);
    mean_[state] += share * (probabilities[state] - mean_[state]);
  }
  const double total = std::reduce(chain_.begin(), chain_.end());
  for (double& probability : chain_) probability /= total;
}

Answer Filter::Belief::answer() const {
  std::vector<float> probabilities(chain_.size());
  for (size_t i = 0; i < chain_.size(); ++i) probabilities[i] = static_cast<float>((chain_[i] + mean_[i]) / 2);
  return likeliest(std::move(probabilities));
}

}  // namespace stillwatch::scene
