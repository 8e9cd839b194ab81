#pragma once

#include <condition_variable>
#include <limits>
#include <memory>
#include <mutex>
#include <set>

#include "stillwatch/core/token_bucket.h"
#include "stillwatch/detect/detector.h"

namespace stillwatch::service {

/// Shares one detector between cameras. The calls that run at once are limited, so that cores are left for decoding,
/// and all draw on one token bucket. When that runs low, the cameras with the least recent use go first.
class DetectorShare {
 public:
  /// One camera's handle on the shared detector.
  class Seat : public detect::Detector {
   public:
    /// A permit to call the detector on one frame, held until the result is destroyed. Null if a call would have to
    /// wait or the budget is spent; the camera should then analyse the frame without the detector.
    virtual std::shared_ptr<const void> try_acquire() const = 0;
  };

  /// A call takes `threads` cores while it runs.
  DetectorShare(std::shared_ptr<const detect::Detector> detector, int calls_at_once, int threads);

  /// Null if there is no detector. The share must outlive it.
  std::shared_ptr<const Seat> seat();
  /// The cores that all calls together may use, averaged over a few seconds.
  void set_budget(double cores);

 private:
  class CameraSeat;
  /// Refills the bucket and decays each camera's use, for the time that has passed.
  void settle();

  std::shared_ptr<const detect::Detector> detector_;
  int threads_;
  /// One more than the calls that run at once, since most looks make none. So at most one call ever waits.
  int free_permits_;
  std::mutex mutex_;
  std::condition_variable freed_;
  /// Calls start in the order that they were asked for.
  int64_t asked_ = 0;
  int64_t may_start_;
  double budget_ = 1;
  TokenBucket credit_{std::numeric_limits<double>::max()};
  /// Each seat's recent use, in core-seconds.
  std::set<double*> uses_;
};

}  // namespace stillwatch::service
