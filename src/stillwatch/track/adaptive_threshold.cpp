#include "stillwatch/track/adaptive_threshold.h"

#include <algorithm>
#include <cmath>

namespace stillwatch::track {
namespace {

// All in log-odds.
constexpr float kUnderTypical = 3.1F;
constexpr float kLowestBar = 1.8F;
constexpr float kHighestBar = 2.3F;
constexpr float kUselessUnder = 2;

/// One or two middling detections are as likely to be mistakes as signs of murky footage.
constexpr size_t kFewestToGoBy = 3;

float score_of(float odds) { return 1 / (1 + std::exp(-odds)); }
size_t group_of(const Object& object) { return is_person(*object.label) ? 1 : 0; }

}  // namespace

float log_odds(float score) {
  const float bounded = std::clamp(score, 1e-3F, 0.999F);
  return std::log(bounded / (1 - bounded));
}

float AdaptiveThreshold::least_useful_score() const { return score_of(fixed_ ? usual_ : usual_ - kUselessUnder); }

void AdaptiveThreshold::start_from(const std::vector<Object>& answer) {
  for (size_t group = 0; group < typical_.size(); ++group) {
    std::vector<float> odds;
    for (const Object& object : answer) {
      if (group_of(object) == group && log_odds(object.score) >= usual_) odds.push_back(log_odds(object.score));
    }
    crowd_[group] = odds.size();
    if (!typical_[group] && odds.size() >= kFewestToGoBy) typical_[group] = odds[odds.size() / 2];
  }
}

void AdaptiveThreshold::learn(const Object& object) {
  std::optional<float>& typical = typical_[group_of(object)];
  typical = std::lerp(typical.value_or(usual_), log_odds(object.score), 0.1F);
}

float AdaptiveThreshold::strength_of(const Object& object) const {
  const std::optional<float> typical = fixed_ ? std::nullopt : typical_[group_of(object)];
  // In a crowd, objects hide parts of each other, and score less for it.
  const float crowding = 0.25F * std::max(static_cast<float>(crowd_[group_of(object)]) - 7, 0.0F);
  const float threshold =
      typical ? std::clamp(*typical - kUnderTypical - crowding, usual_ - kLowestBar, usual_ + kHighestBar) : usual_;
  return score_of(0.7F * (log_odds(object.score) - threshold));
}

}  // namespace stillwatch::track
