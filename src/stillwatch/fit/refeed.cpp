#include "stillwatch/fit/refeed.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "stillwatch/core/error.h"

namespace stillwatch::fit {
namespace {

bool is_worse(const Trial& trial) {
  const double gain = trial.recent.new_model - trial.recent.old_model;
  if (!(gain >= 0)) return true;
  if (trial.earlier.examples == 0) return false;
  // Any refit flips a few borderline examples, and a large gain is worth a small loss. A larger loss is catastrophic
  // forgetting, most often because the new labels contradict the old.
  const double allowed_loss = std::max(std::min(0.015 + gain / 10, 0.05), 1.01 / trial.earlier.examples);
  return trial.earlier.old_model - trial.earlier.new_model > allowed_loss;
}

}  // namespace

Refeed refeed(double score, double quality, const std::function<Trial()>& retrain) {
  require(quality >= 0 && quality <= 1, "the quality must be from 0 to 1, not {:.15g}", quality);
  if (score >= quality) return {};
  const Trial trial = retrain();
  return {is_worse(trial) ? Refeed::Outcome::kept : Refeed::Outcome::replaced, trial};
}

std::vector<int> choose_replay(std::span<const int> labels, int limit) {
  std::map<int, std::vector<int>> by_label;
  for (int i = 0; i < std::ssize(labels); ++i) by_label[labels[i]].push_back(i);
  auto classes = by_label | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  std::ranges::stable_sort(classes, {}, &std::vector<int>::size);

  std::vector<int> chosen;
  for (size_t i = 0; i < classes.size(); ++i) {
    const size_t size = classes[i].size();
    const size_t share = std::min(size, (limit - chosen.size()) / (classes.size() - i));
    // Takes the last of each equal part, so the newest example is always kept.
    for (size_t k = 1; k <= share; ++k) chosen.push_back(classes[i][k * size / share - 1]);
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace stillwatch::fit
