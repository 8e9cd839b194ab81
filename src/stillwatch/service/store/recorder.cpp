#include "stillwatch/service/store/recorder.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/timing.h"
#include "stillwatch/events/clock.h"

namespace stillwatch::service {
namespace {

constexpr double kTrimSeconds = 5;
/// Past this, the disk is taken to have hung.
constexpr size_t kMaxWaiting = 1000;

}  // namespace

Recorder::Recorder(const std::filesystem::path& file, Retention retention)
    : store_(file), retention_(retention), thread_([this] { run(); }) {}

Recorder::~Recorder() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  changed_.notify_one();
}

void Recorder::add(Moment moment) {
  std::unique_lock lock(mutex_);
  for (const events::Event& event : moment.events) ++status_.events[{event.camera, event.kind}];
  if (waiting_.size() < kMaxWaiting) {
    waiting_.push_back(std::move(moment));
    changed_.notify_one();
    return;
  }
  lock.unlock();
  announce_unstored({moment}, "the disk is too slow");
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
    changed_.wait_for(lock, std::chrono::duration<double>(trim_at - wall_seconds()),
                      [&] { return closing_ || !waiting_.empty(); });
    const std::vector<Moment> moments = std::exchange(waiting_, {});
    const Retention retention = retention_;
    const bool last = closing_;
    lock.unlock();
    if (!moments.empty()) record(moments);
    if (last) return;
    if (wall_seconds() < trim_at) continue;
    try {
      if (store_.trim(retention, events::clock_now())) continue;
    } catch (const std::exception& error) {
      announce_unstored({}, error.what());
    }
    trim_at = wall_seconds() + kTrimSeconds;
  }
}

void Recorder::record(const std::vector<Moment>& moments) {
  try {
    feed_.add(store_.add(moments));
  } catch (const std::exception& error) {
    announce_unstored(moments, error.what());
    return;
  }
  const std::lock_guard lock(mutex_);
  if (!std::exchange(status_.problem, "").empty()) spdlog::info("events are being stored again");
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
  feed_.add(std::move(announcements));
}

}  // namespace stillwatch::service
