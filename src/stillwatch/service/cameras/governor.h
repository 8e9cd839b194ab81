#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "stillwatch/service/config/config.h"

namespace stillwatch::service {

/// The share of its looks, and of the detector's budget, that each camera may take.
struct Pace {
  double share = 1;
  std::string cause;  ///< "temperature" or "power", while the share is under 1.
};

/// Thermal and power throttling: slows the service to stay under its limits, by additive increase and multiplicative
/// decrease (AIMD).
class Governor {
 public:
  static constexpr double kSlowest = 0.05;

  /// Give it the readings about once a second. One that is missing changes nothing.
  void update(const Limits& limits, std::optional<double> celsius, std::optional<double> watts,
              const std::string& thermometer = "");
  Pace pace() const;

 private:
  mutable std::mutex mutex_;
  Pace pace_;
};

}  // namespace stillwatch::service
