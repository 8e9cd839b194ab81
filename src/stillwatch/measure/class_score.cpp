#include "stillwatch/measure/class_score.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace stillwatch::measure {

void ClassScore::add(const std::string& truth, const std::string& answer, double confidence) {
  const int right = truth == answer ? 1 : 0;
  ++counts_[truth][answer];
  ++total_;
  right_ += right;
  overconfidence_.at(std::clamp(static_cast<int>(confidence * 10), 0, 9)) += confidence - right;
}

double ClassScore::accuracy() const { return static_cast<double>(right_) / std::max(total_, 1); }

std::map<std::string, double> ClassScore::recall() const {
  std::map<std::string, double> shares;
  for (const auto& [truth, answers] : counts_) {
    double all = 0;
    for (const auto& [answer, count] : answers) all += count;
    shares[truth] = answers.contains(truth) ? answers.at(truth) / all : 0;
  }
  return shares;
}

double ClassScore::balanced_accuracy() const {
  double mean = 0;
  for (const auto& [truth, share] : recall()) mean += share / static_cast<double>(counts_.size());
  return mean;
}

std::map<std::string, std::map<std::string, int>> ClassScore::confusion() const {
  auto table = counts_;
  for (auto& [name, row] : table) {
    for (const auto& [truth, answers] : counts_) {
      row.emplace(truth, 0);
      for (const auto& [answer, count] : answers) row.emplace(answer, 0);
    }
  }
  return table;
}

double ClassScore::calibration_error() const {
  double sum = 0;
  for (const double gap : overconfidence_) sum += std::abs(gap);
  return sum / std::max(total_, 1);
}

std::optional<double> ChangeScore::mean_delay() const {
  if (delays.empty()) return std::nullopt;
  return std::reduce(delays.begin(), delays.end()) / static_cast<double>(delays.size());
}

ChangeScore score_changes(std::span<const TimedAnswer> answers) {
  ChangeScore score;
  std::optional<double> waiting_since;
  for (const auto& [before, now] : std::views::pairwise(answers)) {
    if (now.truth != before.truth) {
      ++score.true_changes;
      waiting_since = now.time;
    }
    if (now.answer != now.truth) {
      if (now.answer != before.answer) ++score.false_changes;
    } else if (waiting_since) {
      score.delays.push_back(now.time - *waiting_since);
      waiting_since.reset();
    }
  }
  return score;
}

}  // namespace stillwatch::measure
