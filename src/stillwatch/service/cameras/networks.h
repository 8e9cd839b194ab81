#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "stillwatch/pipeline/camera/scene_model.h"
#include "stillwatch/pipeline/locator.h"
#include "stillwatch/service/cameras/detector_share.h"

namespace stillwatch::service {

/// The one copy of each network that all cameras use.
class Networks {
 public:
  /// Loads the detector, downloading it if need be. `progress` is only for the download.
  Networks(const pipeline::LocateOptions& options, const Progress& progress);

  pipeline::Locator& locator() { return locator_; }
  const pipeline::Locator& locator() const { return locator_; }
  DetectorShare& share() { return share_; }
  /// The cores of the whole service.
  int threads() const { return threads_; }
  /// The same object for as long as the file is unchanged. Models with one backbone share it.
  std::shared_ptr<const pipeline::SceneModel> scene_model(const std::filesystem::path& file);
  /// Whether that is loaded already.
  bool has_scene_model(const std::filesystem::path& file);
  /// For loading further networks.
  nets::RuntimeOptions runtime() const;

 private:
  int threads_;
  pipeline::Locator locator_;
  DetectorShare share_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::weak_ptr<const pipeline::SceneModel>> scene_models_;
};

}  // namespace stillwatch::service
