#include "stillwatch/core/timing.h"

#include <ctime>

namespace stillwatch {
namespace {

double read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace

double wall_seconds() { return read_clock(CLOCK_MONOTONIC); }
double process_cpu_seconds() { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }
double thread_cpu_seconds() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

StageTimes::Scope::~Scope() {
  const std::lock_guard lock(times_.mutex_);
  StageCost& cost = times_.totals_[stage_];
  ++cost.calls;
  cost.wall_seconds += wall_seconds() - wall_start_;
  cost.cpu_seconds += thread_cpu_seconds() - cpu_start_;
}

std::map<std::string, StageCost> StageTimes::totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

}  // namespace stillwatch
