#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "stillwatch/discover/view.h"
#include "stillwatch/nets/backbone.h"

namespace stillwatch::discover {

inline constexpr int kLookLength = 113;

/// An object's "look": its appearance embedding from a frozen network. That holds up in clutter, where an outline does
/// not, but changes as the object turns. Several threads may share one.
class Describer {
 public:
  explicit Describer(nets::RuntimeOptions runtime) : runtime_(std::move(runtime)) {}

  /// Loads the network, downloading it if need be. Otherwise its first use does.
  const nets::Backbone& load() const;
  /// Unrelated things lie about 1 apart.
  std::vector<float> look_of(const Cutout& cutout) const;

 private:
  nets::RuntimeOptions runtime_;
  mutable std::mutex mutex_;
  mutable std::optional<nets::Backbone> backbone_;
};

}  // namespace stillwatch::discover
