#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace stillwatch {

/// Seconds on a monotonic clock.
double wall_seconds();
/// CPU time used so far by all threads of the process.
double process_cpu_seconds();
/// CPU time used so far by the calling thread.
double thread_cpu_seconds();

struct StageCost {
  int64_t calls = 0;
  double wall_seconds = 0;
  double cpu_seconds = 0;  ///< Of the thread that ran the stage, without any threads that helped it.
};

/// Adds up the time that each stage of a pipeline takes. Safe to share between threads.
class StageTimes {
 public:
  /// Charges its own lifetime to one stage.
  class Scope {
   public:
    Scope(StageTimes& times, std::string_view stage) : times_(times), stage_(stage) {}
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    StageTimes& times_;
    std::string stage_;
    double wall_start_ = wall_seconds();
    double cpu_start_ = thread_cpu_seconds();
  };

  [[nodiscard]] Scope measure(std::string_view stage) { return {*this, stage}; }
  std::map<std::string, StageCost> totals() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, StageCost> totals_;
};

}  // namespace stillwatch
