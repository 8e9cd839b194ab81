#include "stillwatch/locate/tracking/attention.h"

#include "stillwatch/locate/tracking/movers.h"

namespace stillwatch::locate {
namespace {

constexpr int kMaxPixels = 300000;
/// How large the detector likes an object to be, and the most that enlarging a small one helps.
constexpr float kObjectPixels = 48;
constexpr float kMaxZoom = 2;
/// Unspent credit is kept for this long, to meet a rush.
constexpr float kSavingSeconds = 6;
constexpr double kParkedRecheckSeconds = 300;

}  // namespace

Attention::Attention(const Detector& detector, Size picture, Size working)
    : detector_(detector), picture_(picture), working_(working), credit_(std::numeric_limits<double>::max()) {}

double Attention::price_of(int pixels) const {
  const double seen = detector_.fixed_size() ? detector_.fixed_size()->area() : pixels;
  return 0.015 + 0.85e-6 * seen;
}

float Attention::urgency_of(const Track& track, const Restlessness& restlessness, double time) const {
  const Opinion& opinion = track.opinion;
  const auto waited = static_cast<float>(time - opinion.asked_at) + 0.05F;
  if (share_inside(track.box, Box::covering(working_)) < 0.3F) return 0;
  if (opinion.times_asked == 0) {
    if (track.lost_at) return 0;
    const float novelty = (time > track.born_at ? 1.5F : 0.5F) / (1 + restlessness.at(track.box));
    const bool is_large = size_of(track.box) > 0.1F * size_of(Box::covering(working_));
    return track.journey.confirmed || is_large ? 2
                                               : std::max(novelty * 1, journey_progress(track, restlessness, working_));
  }
  if (track.lost_at) return opinion.misses == 0 && track.is_named() ? 1 : 0;
  // Each miss doubles the wait, so a thing with no name is soon left alone.
  if (!track.is_named())
    return track.parked || !track.journey.confirmed ? 0 : waited / std::exp2(opinion.misses - 1.0F);
  const bool in_doubt = opinion.belief < 0.8F && (opinion.times_asked < 3 || !track.parked);
  if (in_doubt) return opinion.doubt + waited;
  return opinion.doubt + waited / static_cast<float>(track.parked ? kParkedRecheckSeconds : 4);
}

Window Attention::window_on(const Track& track) const {
  const Box box = track.box.rescaled(working_, picture_);
  const float overview = std::sqrt(170000 / picture_.area());
  const float scale = std::max(std::min(kObjectPixels / size_of(box), kMaxZoom), overview);
  const float margin = std::max((track.is_named() ? 0.5F : 1.2F) * size_of(box), 40 / scale);
  return {box.grown(margin, margin), scale};
}

Mosaic Attention::survey() const {
  if (detector_.fixed_size()) return {picture_, picture_};
  const float scale = std::min(std::sqrt(static_cast<float>(kMaxPixels) / picture_.area()), kMaxZoom);
  const auto side = [&](int length) { return 32 * std::clamp(cvRound(length * scale / 32), 4, 40); };
  return {picture_, {side(picture_.width), side(picture_.height)}};
}

std::optional<Mosaic> Attention::plan(const Tracks& tracks, const Restlessness& restlessness, double time,
                                      bool reported, double budget) {
  if (budget <= 0) return std::nullopt;
  const double most = std::max(budget * kSavingSeconds, 1.1 * price_of(kMaxPixels));
  credit_ = std::min(credit_ + budget * (time - credited_at_.value_or(time)), most);
  credited_at_ = time;
  if (reported) report_gap_ = time - std::exchange(reported_at_, time).value_or(time - report_gap_);
  // An answer is worth most in a frame that is reported, so a call waits for one if it is near.
  if (!reported && report_gap_ < 1.5) return std::nullopt;

  std::vector<Window> windows;
  float most_urgent = survey_due_ ? 1 : 0;
  for (const Track& track : tracks) {
    const float urgency = urgency_of(track, restlessness, time);
    most_urgent = std::max(most_urgent, urgency);
    if (urgency >= 0.6F) windows.push_back(window_on(track));
  }
  if (most_urgent < 1) return std::nullopt;

  Mosaic mosaic = survey_due_ ? survey() : Mosaic(windows, picture_, kMaxPixels);
  const double price = price_of(mosaic.size().area());
  if (price > credit_) {
    // A smaller look now beats a full one after a long wait, but not after a short one.
    const double share = credit_ / price;
    if (share < 0.5F || (price - credit_ < budget * report_gap_ && report_gap_ < 0.5) || detector_.fixed_size() ||
        survey_due_)
      return std::nullopt;
    if (report_gap_ < 0.5 && credit_ < budget) return std::nullopt;
    mosaic = Mosaic(windows, picture_, static_cast<int>(share * mosaic.size().area()));
  }
  credit_ -= price_of(mosaic.size().area());
  survey_due_ = false;
  if (calls_++ % 2 == 1 && 1 > 0) mosaic.mirror();
  return mosaic;
}

}  // namespace stillwatch::locate
