#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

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
  void load_if_changed() const;

  std::filesystem::path folder_;
  discover::Describer describer_;

  /// Held by the one camera that reloads. The others do not wait for it, and use the old names.
  mutable std::mutex loading_;
  mutable double checked_at_ = 0;
  mutable std::optional<std::filesystem::file_time_type> written_at_;
  mutable std::string digest_;

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const discover::Recogniser> recogniser_;
};

}  // namespace stillwatch::pipeline
