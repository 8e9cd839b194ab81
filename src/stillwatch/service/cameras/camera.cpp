#include "stillwatch/service/cameras/camera.h"

#include <spdlog/spdlog.h>

#include "stillwatch/events/clock.h"

namespace stillwatch::service {
namespace {

/// A frame that has waited this long is looked at without the detector, so that the camera catches up.
constexpr double kLateSeconds = 0.2;
/// One failed snapshot, or a connection that is back at once, is no outage.
constexpr double kGraceSeconds = 1.5;
/// How often a camera with no events stores its tracks: while they move, and while they do not.
constexpr double kSecondsBetweenMemories = 1;
constexpr double kMostSecondsUnremembered = 60;
constexpr double kRateSeconds = 10;

}  // namespace

Camera::Camera(std::shared_ptr<const CameraPlan> plan, Networks& networks, const Governor& governor, Recorder& recorder)
    : governor_(governor),
      recorder_(recorder),
      analysis_(plan, networks),
      plan_(std::move(plan)),
      state_(analysis_.state()) {}

void Camera::start() {
  analysis_.resume(recorder_.memory_of(plan()->config.settings.name));
  const std::lock_guard lock(mutex_);
  state_ = analysis_.state();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Camera::follow(std::shared_ptr<const CameraPlan> plan) {
  const std::lock_guard lock(mutex_);
  plan_ = std::move(plan);
}

std::shared_ptr<const CameraPlan> Camera::plan() const {
  const std::lock_guard lock(mutex_);
  return plan_;
}

CameraState Camera::state() const {
  const std::lock_guard lock(mutex_);
  CameraState state = state_;
  state.plan = plan_;
  state.stages = analysis_.times().totals();
  state.stages["decode"] = decoding_;
  return state;
}

void Camera::run(const std::stop_token& stop) {
  const CameraSettings settings = plan()->config.settings;
  media::ReadOptions read = settings.options.read;
  read.rates = {settings.options.tracking.looks};
  read.endless = true;
  read.certificates = plan()->certificates;
  media::LiveFeed feed(settings.url.with_secrets(), read);
  const std::stop_callback wake(stop, [&] { feed.close(); });
  std::string failure;
  while (!stop.stop_requested()) {
    const Pace pace = governor_.pace();
    feed.set_pace(pace.share);
    // Whatever goes wrong with one frame, the other cameras go on, and so does this one.
    try {
      step(feed);
    } catch (const std::exception& error) {
      if (std::exchange(failure, error.what()) != error.what()) spdlog::warn("{}: {}", settings.name, error.what());
    }
    publish(feed.status(), pace);
  }
  record({}, true);
}

void Camera::step(media::LiveFeed& feed) {
  const std::optional<media::LiveFeed::Arrival> arrival = feed.next(0.5);
  analysis_.follow(plan());
  if (arrival) {
    const double waited = wall_seconds() - arrival->at;
    record(analysis_.look(arrival->frame, events::clock_now() - waited, waited > kLateSeconds));
    arrivals_.push_back(arrival->at);
    delay_ = wall_seconds() - arrival->at;
    return;
  }
  const std::string problem = feed.status().problem;
  if (problem.empty() || (!arrivals_.empty() && wall_seconds() < arrivals_.back() + kGraceSeconds)) return;
  record(analysis_.lose(problem, events::clock_now()));
  arrivals_.clear();
}

void Camera::record(Moment moment, bool is_last) {
  const double waited = wall_seconds() - remembered_at_;
  const bool is_needed = is_last || !moment.events.empty() || waited >= kMostSecondsUnremembered;
  if (!is_needed && wall_seconds() < compare_at_) return;
  compare_at_ = wall_seconds() + kSecondsBetweenMemories;
  pipeline::CameraMemory memory = analysis_.memory();
  if (!is_needed && memory.tracks == remembered_.tracks && memory.picture == remembered_.picture) return;
  remembered_at_ = wall_seconds();
  remembered_ = memory;
  recorder_.add(plan()->config.settings.name, std::move(moment), std::move(memory));
}

void Camera::publish(const media::LiveFeed::Status& feed, const Pace& pace) {
  const double now = wall_seconds();
  while (arrivals_.size() > 2 && arrivals_[1] < now - kRateSeconds) arrivals_.pop_front();
  CameraState state = analysis_.state();
  if (arrivals_.size() > 1) {
    const double gaps = static_cast<double>(arrivals_.size() - 1);
    state.looks_per_second = gaps / std::max(arrivals_.back() - arrivals_.front(), now - arrivals_[1] - delay_);
  }
  state.delay = delay_;
  state.dropped = feed.dropped;
  state.failures = feed.failures;

  const std::lock_guard lock(mutex_);
  if (feed.dropped > state_.dropped) {
    if (!dropped_at_ || now > *dropped_at_ + 60) {
      spdlog::warn("{}: frames come faster than they can be looked at, so some are dropped",
                   plan_->config.settings.name);
    }
    dropped_at_ = now;
  }
  state.slowed = pace.cause.empty() && dropped_at_ && now < *dropped_at_ + kRateSeconds ? "overload" : pace.cause;
  state_ = std::move(state);
  decoding_ = feed.decoding;
}

}  // namespace stillwatch::service
