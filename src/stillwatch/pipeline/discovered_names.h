#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "stillwatch/discover/describer.h"
#include "stillwatch/discover/recogniser.h"

namespace stillwatch::pipeline {

/// The names in a folder of `stillwatch discover`, ready for use. All cameras share one.
class DiscoveredNames {
 public:
  DiscoveredNames(std::filesystem::path folder, const nets::RuntimeOptions& runtime);

  const discover::Describer& describer() const { return describer_; }
  /// The newest names: it looks at the folder again if a second has passed. If that fails, the old ones stay.
  std::shared_ptr<const discover::Recogniser> recogniser() const;

 private:
  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const discover::Recogniser> recogniser_;
  discover::Describer describer_;
};

}  // namespace stillwatch::pipeline
