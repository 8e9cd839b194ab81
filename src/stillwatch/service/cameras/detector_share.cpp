#include "stillwatch/service/cameras/detector_share.h"

#include <algorithm>
#include <cmath>

#include "stillwatch/core/timing.h"

namespace stillwatch::service {
namespace {

/// The token bucket's capacity in seconds of budget, and the time constant with which each camera's use decays.
constexpr double kSavingSeconds = 5;
constexpr double kMemorySeconds = 30;

}  // namespace

class DetectorShare::CameraSeat final : public Seat {
 public:
  explicit CameraSeat(DetectorShare& share) : share_(share), detector_(*share.detector_) {
    const std::lock_guard lock(share_.mutex_);
    share_.uses_.insert(&use_);
  }
  ~CameraSeat() override {
    const std::lock_guard lock(share_.mutex_);
    share_.uses_.erase(&use_);
  }
  CameraSeat(const CameraSeat&) = delete;
  CameraSeat& operator=(const CameraSeat&) = delete;

  std::shared_ptr<const void> try_acquire() const override {
    const std::lock_guard lock(share_.mutex_);
    share_.settle();
    const double most = *std::ranges::max(share_.uses_, {}, [](const double* use) { return *use; });
    const double reserve = most > 0 ? use_ / most * share_.budget_ * kSavingSeconds / 2 : 0;
    if (share_.free_permits_ == 0 || share_.asked_ >= share_.may_start_ || share_.credit_.tokens() < reserve)
      return nullptr;
    --share_.free_permits_;
    return {&share_, [](DetectorShare* share) {
              const std::lock_guard returning(share->mutex_);
              ++share->free_permits_;
            }};
  }

  std::vector<Object> detect(const cv::Mat& rgb, float min_score) const override {
    const Turn turn(*this);
    return detector_.detect(rgb, min_score);
  }
  std::vector<std::vector<Object>> detect_each(std::span<const cv::Mat> images, float min_score) const override {
    const Turn turn(*this);
    return detector_.detect_each(images, min_score);
  }

  std::optional<Size> fixed_size() const override { return detector_.fixed_size(); }
  int batch_size() const override { return detector_.batch_size(); }
  float usual_threshold() const override { return detector_.usual_threshold(); }
  const std::vector<std::string>& labels() const override { return detector_.labels(); }
  nets::Precision precision() const override { return detector_.precision(); }

 private:
  /// Waits for its turn, then charges its lifetime in wall time to the budget, so a call costs more on a busy machine.
  class Turn {
   public:
    explicit Turn(const CameraSeat& seat) : seat_(seat), share_(seat.share_) {
      std::unique_lock lock(share_.mutex_);
      const int64_t ticket = share_.asked_++;
      share_.freed_.wait(lock, [&] { return ticket < share_.may_start_; });
      started_ = wall_seconds();
    }
    ~Turn() {
      const double cost = (wall_seconds() - started_) * share_.threads_;
      const std::lock_guard lock(share_.mutex_);
      share_.settle();
      share_.credit_.spend(cost);
      seat_.use_ += cost;
      ++share_.may_start_;
      share_.freed_.notify_all();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    const CameraSeat& seat_;
    DetectorShare& share_;
    double started_ = 0;
  };

  DetectorShare& share_;
  const detect::Detector& detector_;
  mutable double use_ = 0;
};

DetectorShare::DetectorShare(std::shared_ptr<const detect::Detector> detector, int calls_at_once, int threads)
    : detector_(std::move(detector)), threads_(threads), free_permits_(calls_at_once + 1), may_start_(calls_at_once) {}

std::shared_ptr<const DetectorShare::Seat> DetectorShare::seat() {
  return detector_ ? std::make_shared<CameraSeat>(*this) : nullptr;
}

void DetectorShare::set_budget(double cores) {
  const std::lock_guard lock(mutex_);
  budget_ = cores;
}

void DetectorShare::settle() {
  const double seconds = credit_.refill(wall_seconds(), budget_, budget_ * kSavingSeconds);
  const double kept = std::exp(-seconds / kMemorySeconds);
  for (double* use : uses_) *use *= kept;
}

}  // namespace stillwatch::service
