#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stillwatch::measure {

/// Classification metrics, from predictions and their ground truth. Shares are from 0 to 1.
class ClassScore {
 public:
  void add(const std::string& truth, const std::string& answer, double confidence);

  int total() const { return total_; }
  double accuracy() const;
  /// For each class that occurs in the ground truth.
  std::map<std::string, double> recall() const;
  /// The mean of the recalls, which is not inflated by always predicting the commonest class.
  double balanced_accuracy() const;
  /// The counts by truth, and then by answer. Every row has every class, and any other answer that was given.
  std::map<std::string, std::map<std::string, int>> confusion() const;
  /// Expected calibration error: the mean gap between confidence and accuracy, over ten bins of confidence.
  double calibration_error() const;

 private:
  std::map<std::string, std::map<std::string, int>> counts_;
  std::array<double, 10> overconfidence_{};
  int total_ = 0;
  int right_ = 0;
};

struct TimedAnswer {
  double time = 0;
  std::string truth;
  std::string answer;
};

/// How steady a run of answers is, and how soon it follows the truth.
struct ChangeScore {
  int true_changes = 0;
  int false_changes = 0;  ///< Changes of the answer to a wrong state.
  /// For each true change that the answer followed before the next: the seconds from the first frame of the new state.
  std::vector<double> delays;

  std::optional<double> mean_delay() const;
};

ChangeScore score_changes(std::span<const TimedAnswer> answers);

}  // namespace stillwatch::measure
