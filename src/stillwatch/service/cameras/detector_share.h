#pragma once

#include <condition_variable>
#include <limits>
#include <memory>
#include <mutex>
#include <set>

#include "stillwatch/core/token_bucket.h"
#include "stillwatch/detect/detector.h"

namespace stillwatch::service {

/// Shares one detector between cameras. Only so many calls run at once, so that cores are left for decoding, and all of
/// them are paid for from one credit. When that runs low, the cameras that have used least lately go first.
class DetectorShare {
 public:
  /// One camera's way to the detector.
  class Seat : public detect::Detector {
   public:
    /// Leave to call during one look, for as long as the result is kept. Null if a call would have to wait or cannot be
    /// paid for; then the camera should look without the detector.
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
  /// Adds the credit and fades the uses for the time that has passed.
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
