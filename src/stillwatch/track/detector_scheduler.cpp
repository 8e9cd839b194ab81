#include "stillwatch/track/detector_scheduler.h"

#include "stillwatch/track/confidence.h"

namespace stillwatch::track {
namespace {

/// The look at the whole picture is rare, and all that stands still depends on it.
constexpr int kSurveyPixels = 380'000;
/// The most that enlarging a small object helps.
constexpr float kMaxZoom = 2;
/// Unspent credit is kept for this long, to meet a rush.
constexpr double kSavingSeconds = 5;
constexpr float kParkedRecheckSeconds = 300;
/// Windows lie on a grid of this many cells a side. The detector then sees a place alike from call to call, with its
/// surroundings, and the runtime meets few sizes.
constexpr int kGrid = 8;

Window window_on(const Track& track, const Tracker& tracker) {
  const Parameters& parameters = tracker.parameters();
  const Size picture = tracker.picture_size();
  const Box box = track.box().rescaled(tracker.working_size(), picture);
  const float overview = std::sqrt(parameters.overview_pixels / picture.area());
  const float wanted = std::min(parameters.object_pixels / size_of(box), kMaxZoom);
  const float scale = overview * std::exp2(std::max(std::round(2 * std::log2(wanted / overview)) / 2, 0.0F));
  // An unnamed box may be only a piece of its object.
  const float margin = (track.history.detections > 0 ? 0.4F : 1) * size_of(box);
  const Box cells = box.grown(margin, margin).rescaled(picture, {kGrid, kGrid});
  const Box snapped = Box::from_corners(std::floor(cells.left), std::floor(cells.top), std::ceil(cells.right()),
                                        std::ceil(cells.bottom()));
  return {snapped.rescaled({kGrid, kGrid}, picture), scale};
}

}  // namespace

float usual_urgency(const Track& track, const Tracker& tracker) {
  const Parameters& parameters = tracker.parameters();
  const DetectionHistory& history = track.history;
  const double time = tracker.motion().time;
  if (track.is_rider) return 0;  // It is seen with its vehicle.
  if (!history.asked_at) {
    if (track.is_reported() || is_massive(track, tracker.working_size(), parameters)) return 1;
    const float novelty = (time > track.born_at ? 1.5F : 0.5F) / (1 + tracker.clutter().at(track.box()));
    return std::max(novelty, travel_progress(track, tracker.clutter(), tracker.working_size(), parameters));
  }
  const auto waited = static_cast<float>(time - *history.asked_at) + 0.05F;  // Frames do not come at exact times.
  if (track.state == State::parked) {
    if (history.detections > 0) return waited / kParkedRecheckSeconds;
    return *history.asked_at <= track.state_since ? 1 : 0;  // It may be a bag, which is named only where it lies.
  }
  // What stands in the scenery is looked at again only while the survey is being checked.
  const bool is_inert = !track.evidence.confirmed && track.outline.fill < parameters.least_fill;
  if (is_inert && !tracker.is_surveying()) return track.state == State::candidate ? 0 : 0.5F;
  if (history.detections == 0 && !track.is_reported()) return 0;
  // Its own outline keeps a box right for longer. Each miss doubles the wait, so a thing with no name is soon left
  // alone.
  const bool is_outlined = track.outline.seen_at == time && history.detections > 1 && track.is_reported();
  return waited / (parameters.recheck_seconds * (is_outlined ? 3 : 1) * std::exp2(history.misses));
}

double DetectorScheduler::price_of(int pixels) const {
  // Core-seconds, as measured for DETR on one desktop core. A user's network could cost anything, so it gets a price
  // that lets it see each reported frame at the default rate and budget.
  constexpr double kAnyNetwork = 0.2;
  if (detector_.fixed_size()) return kAnyNetwork;
  const bool on_gpu = detector_.batch_size() > 1;
  const double against_int8 = on_gpu ? 0.1 : detector_.precision() == nets::Precision::int8 ? 1 : 2.4;
  return against_int8 * (0.015 + 0.85e-6 * pixels);
}

Mosaic DetectorScheduler::survey(Size picture) const {
  if (detector_.fixed_size()) return {picture, picture};
  const float scale = std::min(std::sqrt(static_cast<float>(kSurveyPixels) / picture.area()), kMaxZoom);
  const auto side = [&](int length) { return 32 * std::clamp(cvRound(length * scale / 32), 4, 40); };
  return {picture, {side(picture.width), side(picture.height)}};
}

std::optional<Mosaic> DetectorScheduler::plan(const Tracker& tracker, Urgency urgency, double budget) {
  if (budget <= 0) return std::nullopt;
  credit_.refill(tracker.motion().time, budget, std::max(budget * kSavingSeconds, 1.1 * price_of(kSurveyPixels)));
  std::vector<Window> windows;
  float most_urgent = 0;
  for (const Track& track : tracker.tracks()) {
    const float need = urgency(track, tracker);
    most_urgent = std::max(most_urgent, need);
    if (need >= 0.5F) windows.push_back(window_on(track, tracker));
  }
  if (most_urgent < 1 && !tracker.needs_survey()) return std::nullopt;
  Mosaic mosaic = tracker.needs_survey()
                      ? survey(tracker.picture_size())
                      : Mosaic(windows, tracker.picture_size(), static_cast<int>(tracker.parameters().call_pixels));
  const double price = price_of(mosaic.size().area());
  if (price > credit_.tokens()) return std::nullopt;
  credit_.spend(price);
  return mosaic;
}

}  // namespace stillwatch::track
