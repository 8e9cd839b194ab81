#include "stillwatch/track/detector_scheduler.h"

#include "stillwatch/track/movers.h"

namespace stillwatch::track {
namespace {

constexpr int kMaxPixels = 300'000;
/// The look at the whole picture is rare, and all that stands still depends on it.
constexpr int kSurveyPixels = 380'000;
/// However large an object is, it is shown at no less than the scale that gives the whole picture this many pixels.
constexpr float kOverviewPixels = 170'000;
/// How large the detector likes an object to be, and the most that enlarging a small one helps.
constexpr float kObjectPixels = 56;
constexpr float kMaxZoom = 2;
constexpr float kLeastMarginPixels = 40;

/// Unspent credit is kept for this long, to meet a rush.
constexpr double kSavingSeconds = 6;
constexpr double kSurveySeconds = 5;
constexpr float kMoverRecheckSeconds = 2;
constexpr float kParkedRecheckSeconds = 300;
constexpr float kSureBelief = 0.8F;
/// An urgency of 1 starts a call; from this one up, a track is taken along.
constexpr float kTakenAlong = 0.6F;

}  // namespace

DetectorScheduler::DetectorScheduler(const detect::Detector& detector, Size picture, Size working)
    : detector_(detector), picture_(picture), working_(working) {}

double DetectorScheduler::price_of(int pixels) const {
  // Core-seconds, as measured for DETR on one desktop core. A user's network could cost anything, so it gets a price
  // that lets it see each reported frame at the default rate and budget.
  constexpr double kAnyNetwork = 0.2;
  if (detector_.fixed_size()) return kAnyNetwork;
  const bool on_gpu = detector_.batch_size() > 1;
  const double against_int8 = on_gpu ? 0.1 : detector_.precision() == nets::Precision::int8 ? 1 : 2.4;
  return against_int8 * (0.015 + 0.85e-6 * pixels);
}

float DetectorScheduler::urgency_of(const Track& track, const ClutterMap& clutter, double time) const {
  const DetectionHistory& history = track.history;
  if (share_inside(track.box, Box::covering(working_)) < 0.3F) return 0;
  if (track.lost_at) return track.is_named() && history.misses == 0 ? 1 : 0;
  if (history.times_asked == 0) {
    if (track.evidence.confirmed || is_massive(track, working_)) return 1;
    const float novelty = (time > track.born_at ? 1.5F : 0.5F) / (1 + clutter.at(track.box));
    return std::max(novelty, evidence_progress(track, clutter, working_));
  }
  constexpr float kFrameJitter = 0.05F;  // So that the frame nearest to a whole second counts as one.
  const float waited = static_cast<float>(time - history.asked_at) + kFrameJitter;
  if (!track.is_named()) {
    // Each miss doubles the wait, so a thing with no name is soon left alone.
    return track.parked || !track.evidence.confirmed ? 0 : waited / std::exp2(history.misses - 1.0F);
  }
  if (history.belief < kSureBelief && (history.times_asked < 3 || !track.parked)) {
    // In a still scene each closer look turns up more doubtful things, so only the survey's get a call of their own.
    const bool is_inert = !track.evidence.confirmed && track.fill < 0.1F && history.asked_at != surveyed_at_;
    return history.doubt + (is_inert ? std::min(waited, kTakenAlong) : waited);
  }
  return history.doubt + waited / (track.parked ? kParkedRecheckSeconds : kMoverRecheckSeconds);
}

Window DetectorScheduler::window_on(const Track& track) const {
  const Box box = track.box.rescaled(working_, picture_);
  const float overview = std::sqrt(kOverviewPixels / picture_.area());
  const float scale = std::max(std::min(kObjectPixels / size_of(box), kMaxZoom), overview);
  // An unnamed box may be only a piece of its object.
  const float margin = std::max((track.is_named() ? 0.5F : 1.2F) * size_of(box), kLeastMarginPixels / scale);
  return {box.grown(margin, margin), scale};
}

bool DetectorScheduler::is_surveying(double time) const { return time - surveyed_at_ <= kSurveySeconds; }

Mosaic DetectorScheduler::survey() const {
  if (detector_.fixed_size()) return {picture_, picture_};
  const float scale = std::min(std::sqrt(static_cast<float>(kSurveyPixels) / picture_.area()), kMaxZoom);
  const auto side = [&](int length) { return 32 * std::clamp(cvRound(length * scale / 32), 4, 40); };
  return {picture_, {side(picture_.width), side(picture_.height)}};
}

std::optional<Mosaic> DetectorScheduler::affordable(const std::vector<Window>& windows, double budget) const {
  Mosaic mosaic = survey_due_ ? survey() : Mosaic(windows, picture_, kMaxPixels);
  const double price = price_of(mosaic.size().area());
  const double credit = credit_.tokens();
  if (price <= credit) return mosaic;
  // A smaller look now beats a full one after a long wait, but not after a short one.
  const bool soon_affordable = report_gap_ < 0.5 && (price - credit < budget * report_gap_ || credit < budget);
  if (credit < price / 2 || soon_affordable || survey_due_ || detector_.fixed_size()) return std::nullopt;
  return Mosaic(windows, picture_, static_cast<int>(credit / price * mosaic.size().area()));
}

std::optional<Mosaic> DetectorScheduler::plan(const Tracks& tracks, const ClutterMap& clutter, double time,
                                              bool reported, double budget) {
  if (budget <= 0) return std::nullopt;
  const double most = std::max(budget * kSavingSeconds, 1.1 * price_of(kSurveyPixels));
  credit_.refill(time, budget, most);
  if (reported) report_gap_ = time - std::exchange(reported_at_, time).value_or(time - report_gap_);
  // An answer is worth most in a frame that is reported, so a call waits for one if it is near.
  if (!reported && report_gap_ < 1.5) return std::nullopt;

  std::vector<Window> windows;
  float most_urgent = survey_due_ ? 1 : 0;
  for (const Track& track : tracks) {
    const float urgency = urgency_of(track, clutter, time);
    most_urgent = std::max(most_urgent, urgency);
    if (urgency >= kTakenAlong) windows.push_back(window_on(track));
  }
  if (most_urgent < 1) return std::nullopt;

  std::optional<Mosaic> mosaic = affordable(windows, budget);
  if (!mosaic) return std::nullopt;
  credit_.spend(price_of(mosaic->size().area()));
  if (std::exchange(survey_due_, false)) surveyed_at_ = time;
  return mosaic;
}

}  // namespace stillwatch::track
