#include "stillwatch/service/store/recorder.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "stillwatch/core/timing.h"
#include "stillwatch/events/clock.h"

namespace stillwatch::service {
namespace {

/// How soon an output's progress is stored. After a crash it gets again what it took meanwhile.
constexpr double kProgressSeconds = 0.5;
constexpr double kMemorySeconds = 2;
constexpr double kTrimSeconds = 5;
/// With nothing else to store, the clock is, since ages go by it.
constexpr double kClockSeconds = 600;
constexpr double kReachLogSeconds = 6 * 3600;
/// Past this, the disk is taken to have hung.
constexpr size_t kMaxWaiting = 1000;

std::string reach_text(std::optional<double> time) { return time ? "back to " + events::local_text(*time) : "none"; }

}  // namespace

Recorder::Recorder(const std::filesystem::path& file, Retention retention, const std::vector<std::string>& outputs)
    : history_(file), outbox_(history_), store_(file, [this] { history_.reopen(); }), retention_(retention) {
  outbox_.set_outputs(outputs);
  store_.set_retention(retention);
  record({}, {});
  thread_ = std::jthread([this] { run(); });
}

Recorder::~Recorder() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  changed_.notify_one();
}

void Recorder::add(const std::string& camera, Moment moment, pipeline::CameraMemory memory) {
  std::unique_lock lock(mutex_);
  memories_[camera] = std::move(memory);
  unsaved_.insert(camera);
  if (moment.events.empty()) return;
  for (const events::Event& event : moment.events) ++status_.events[{event.camera, event.kind}];
  if (waiting_.size() < kMaxWaiting) {
    waiting_.push_back(std::move(moment));
    changed_.notify_one();
    return;
  }
  lock.unlock();
  announce_unstored({moment}, "the disk is too slow");
}

std::map<std::string, pipeline::CameraMemory> Recorder::memories() const {
  const std::lock_guard lock(mutex_);
  return memories_;
}

pipeline::CameraMemory Recorder::memory_of(const std::string& camera) const {
  const std::lock_guard lock(mutex_);
  return memories_.contains(camera) ? memories_.at(camera) : pipeline::CameraMemory();
}

void Recorder::set_retention(Retention retention) {
  const std::lock_guard lock(mutex_);
  retention_ = retention;
}

Recorder::Status Recorder::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Recorder::run() {
  double trim_at = 0;
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::duration<double>(std::min(trim_at - wall_seconds(), kProgressSeconds)),
                      [&] { return closing_ || !waiting_.empty(); });
    const std::vector<Moment> moments = std::exchange(waiting_, {});
    const bool last = closing_;
    const bool trims = wall_seconds() >= trim_at;
    const bool writes =
        outbox_.take_progress() || !moments.empty() || last || wall_seconds() > recorded_at_ + patience();
    Checkpoint checkpoint;
    if (writes) {
      for (const std::string& camera : std::exchange(unsaved_, {})) checkpoint.cameras[camera] = memories_[camera];
    }
    store_.set_retention(retention_);
    lock.unlock();
    if (writes || history_.damage()) record(moments, std::move(checkpoint));
    if (last) return history_.reopen();  // The writer must close last, to empty its log into the file.
    if (trims && !tidy()) trim_at = wall_seconds() + kTrimSeconds;
  }
}

double Recorder::patience() const {
  if (!status_.problem.empty()) return kTrimSeconds;
  return unsaved_.empty() ? std::min(kClockSeconds, retention_.max_days * 86400 / 10) : kMemorySeconds;
}

void Recorder::load() {
  const EventHistory::Left left = history_.left_by_last_run();
  outbox_.load(left.newest, left.outputs);
  const std::lock_guard lock(mutex_);
  memories_.insert_range(left.cameras);
  loaded_ = true;
}

void Recorder::record(const std::vector<Moment>& moments, Checkpoint checkpoint) {
  recorded_at_ = wall_seconds();
  try {
    try {
      if (!loaded_) load();
    } catch (const std::exception&) {
      if (!history_.damage()) throw;
    }
    if (const std::optional<std::string> cause = history_.damage()) store_.replace_damaged(*cause);
    if (!loaded_) load();
    checkpoint.outputs = outbox_.places();
    announce(store_.add(moments, checkpoint, events::clock_now(), wall_seconds()));
  } catch (const std::exception& error) {
    history_.reopen();
    announce_unstored(moments, error.what());
    const std::lock_guard lock(mutex_);
    unsaved_.insert_range(std::views::keys(checkpoint.cameras));
    return;
  }
  const std::lock_guard lock(mutex_);
  if (!std::exchange(status_.problem, "").empty()) spdlog::info("events are being stored again");
}

bool Recorder::tidy() {
  bool more = false;
  try {
    more = store_.trim();
    if (more && has_reach_) return true;
    has_reach_ = true;
    const Reach reach = store_.reach();
    const bool has_shed = store_.take_shed();
    if (has_shed && wall_seconds() > reach_logged_at_.value_or(-kReachLogSeconds) + kReachLogSeconds) {
      reach_logged_at_ = wall_seconds();
      spdlog::warn("for want of room, the oldest pictures are being removed");
    }
    const std::lock_guard lock(mutex_);
    if ((has_shed && wall_seconds() < *reach_logged_at_ + 1) || (!status_.reach.events && reach.events)) {
      spdlog::info("history: counts and alarms {}; boxes {}; pictures of alarms {}; other pictures {}",
                   reach_text(reach.events), reach_text(reach.details), reach_text(reach.alarm_pictures),
                   reach_text(reach.pictures));
    }
    status_.reach = reach;
    if (store_.is_oversized() && !std::exchange(said_oversized_, true))
      spdlog::warn("counts and alarms alone need more than max_megabytes; they are kept for max_days all the same");
  } catch (const std::exception& error) {
    announce_unstored({}, error.what());
    return false;
  }
  return more;
}

void Recorder::announce(std::vector<Announcement> announcements) {
  outbox_.add(announcements);
  feed_.add(std::move(announcements));
}

void Recorder::announce_unstored(const std::vector<Moment>& moments, const std::string& problem) {
  std::vector<Announcement> announcements;
  for (const Moment& moment : moments) {
    for (const events::Event& event : moment.events)
      announcements.push_back(Announcement::of(event, std::nullopt, false));
  }
  const std::lock_guard lock(mutex_);
  if (status_.problem.empty()) spdlog::warn("cannot store events: {}; they are still announced", problem);
  status_.problem = problem;
  status_.unstored += std::ssize(announcements);
  announce(std::move(announcements));
}

}  // namespace stillwatch::service
