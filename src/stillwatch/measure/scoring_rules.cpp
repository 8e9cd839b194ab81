#include "stillwatch/measure/scoring_rules.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace stillwatch::measure {
namespace {

/// A named box is too far away to have been labelled if it is under this share of the size of nearly all labelled ones.
constexpr float kDistantShare = 0.8F;
constexpr double kSmallestLabelled = 0.05;

std::set<std::string> judged_labels(const std::vector<std::string>& kinds) {
  const std::set<std::string> vehicles = {"bicycle", "bus", "car", "motorcycle", "truck"};
  std::set<std::string> labels(std::from_range, kinds);
  if (labels == std::set<std::string>{"person"}) return labels;
  const auto is_usual = [&](const std::string& kind) { return kind == "person" || vehicles.contains(kind); };
  if (std::ranges::none_of(kinds, is_usual)) return {};
  labels.insert_range(vehicles);
  return labels;
}

float least_labelled_size(const BoxTruth& truth) {
  std::vector<float> sizes;
  for (const LabelledBox& labelled : truth.frames | std::views::values | std::views::join)
    sizes.push_back(std::sqrt(labelled.box.area()));
  if (sizes.empty()) return 0;
  std::ranges::sort(sizes);
  // Interpolated, unlike quantile(), since a short clip has few sizes.
  const double place = kSmallestLabelled * static_cast<double>(sizes.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sizes[below], sizes[std::min(below + 1, sizes.size() - 1)], static_cast<float>(place - below));
}

}  // namespace

ScoringRules::ScoringRules(std::span<const Located> results, const BoxTruth& truth)
    : results_(results), labels_(judged_labels(truth.kinds)), least_size_(kDistantShare * least_labelled_size(truth)) {
  const double seconds = results.empty() ? 0 : results.back().time - results.front().time;
  if (seconds > 0) second_ = std::max<size_t>(std::lrint(static_cast<double>(results.size() - 1) / seconds), 1);
}

bool ScoringRules::judges(const Object& object) const {
  return labels_.empty() || !object.label || labels_.contains(*object.label);
}

bool ScoringRules::is_false(const Object& unmatched, size_t n) const {
  if (!unmatched.label) return true;
  return std::sqrt(unmatched.box.area()) >= least_size_ && !(labels_.empty() && is_parked(unmatched.box, n));
}

// It stands where a box stood in the first two seconds, and a second before or after.
bool ScoringRules::is_parked(const Box& box, size_t n) const {
  const auto holds = [&](const Located& other) {
    return std::ranges::any_of(other.objects, [&](const Object& object) { return iou(object.box, box) >= kStrictIou; });
  };
  const bool stands =
      (n >= second_ && holds(results_[n - second_])) || (n + second_ < results_.size() && holds(results_[n + second_]));
  return stands && std::ranges::any_of(results_ | std::views::take(2 * second_), holds);
}

}  // namespace stillwatch::measure
