#include "stillwatch/track/confidence.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <numeric>

#include "stillwatch/core/quantile.h"
#include "stillwatch/core/text.h"

namespace stillwatch::track {

void ConfidenceEstimator::learn_typical(const Tracks& tracks, double time) {
  std::array<std::vector<float>, 2> sure;
  for (const Track& track : tracks) {
    if (track.history.detections == 0 || track.history.seen_at != time) continue;
    const size_t group = is_person(track.label()) ? 1 : 0;
    std::optional<float>& typical = typical_[group];
    if (track.history.margin > 0) sure[group].push_back(track.history.margin);
    if (track.evidence.confirmed && track.state == State::moving)
      typical = std::lerp(typical.value_or(track.history.margin), track.history.margin, 0.1F);
  }
  // Until something has travelled, a crowd of sure detections stands in.
  for (size_t group = 0; group < sure.size(); ++group) {
    if (!typical_[group] && sure[group].size() >= 3) typical_[group] = median(sure[group]);
  }
}

Features ConfidenceEstimator::features_of(const Track& track, const Tracks& tracks, double time) const {
  const DetectionHistory& history = track.history;
  const Box box = track.box();
  const bool parked = track.state == State::parked;
  Features features{};
  features[kBias] = 1;
  features[kMargin] = history.margin;
  features[kMeanMargin] = history.mean_margin;
  features[kUnderTypical] =
      std::max(typical_[is_person(track.label()) ? 1 : 0].value_or(0) - history.mean_margin, 0.0F);
  features[kDetections] = std::log(std::min(history.detections, 8));
  features[kMisses] = parked ? 0 : std::min(history.misses, 3);
  features[kCoasting] = std::min(time - track.measured_at, 1.0);
  features[kFill] = std::min(track.outline.fill, 0.6F);
  features[kEmptyMover] = !track.rest.in_background && track.outline.fill < parameters_.least_fill ? 1 : 0;
  features[kOutlined] =
      !parked && track.outline.seen_at == time && iou(track.outline.box, box) > parameters_.outline_iou ? 1 : 0;
  for (const Track& other : tracks) {
    if (other.history.detections == 0 || other.history.mean_margin <= history.mean_margin || other.state == State::lost)
      continue;
    features[kOverlap] = std::max(features[kOverlap], iou(box, other.box()));
    if (box.area() > parameters_.much_smaller * other.box().area())
      features[kInside] = std::max(features[kInside], share_inside(box, other.box()));
  }
  return features;
}

void ConfidenceEstimator::update(Tracks& tracks, double time, Size frame) {
  learn_typical(tracks, time);
  for (Track& track : tracks) {
    if (track.history.detections == 0) continue;
    const Features features = features_of(track, tracks, time);
    const float log_odds = std::inner_product(features.begin(), features.end(), parameters_.model.begin(), 0.0F);
    track.confidence = 1 / (1 + std::exp(-log_odds));
    if (!spdlog::should_log(spdlog::level::trace)) continue;
    const Box box = track.box().rescaled(frame, {1, 1});  // For bench/fit_confidence.py.
    spdlog::trace("features {} {} {} {} {} {} {} {}", time, box.left, box.top, box.width, box.height,
                  track.furthest > 0.5F ? 1 : 0, join(features, ","), track.label());
  }
}

bool is_massive(const Track& track, Size frame, const Parameters& parameters) {
  return size_of(track.box()) > parameters.massive_size * size_of(Box::covering(frame)) && track.outline.fill > 0.5F;
}

float travel_progress(const Track& track, const ClutterMap& clutter, Size frame, const Parameters& parameters) {
  const MotionEvidence& evidence = track.evidence;
  const float distance = length_of(evidence.travel);
  if (distance < parameters.straightness * evidence.path) return 0;
  const float scene = size_of(Box::covering(frame));
  const float size = size_of(track.box());
  const float least = track.history.misses > 0 ? parameters.travel_if_missed : parameters.least_travel;
  const float needed = std::max(parameters.travel_in_sizes * std::min(size, 0.2F * scene), least * scene);
  float penalty = 0;
  if (!track.is_named(parameters) && !is_massive(track, frame, parameters)) {
    penalty = std::min(clutter.at(track.box()) / 2 + clutter.everywhere(), parameters.most_clutter);
    penalty *= std::min(1.0F, 0.04F * scene / size);  // Leaves and drops are small.
  }
  return std::min(distance / (needed * (1 + penalty)),
                  evidence.seconds / (parameters.travel_seconds * (1 + penalty / 2)));
}

}  // namespace stillwatch::track
