#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "stillwatch/pipeline/batch/shard.h"
#include "stillwatch/service/cameras/camera.h"
#include "stillwatch/service/config/overlay.h"
#include "stillwatch/service/privacy/stored_pictures.h"

namespace stillwatch::service {

/// The running cameras, kept in step with the configuration and its overlay. A change happens whole or, throwing, not
/// at all, and leaves running every camera whose settings it does not touch.
class Site {
 public:
  /// Starts this shard's cameras.
  Site(const Config& file, const Overlay& overlay, pipeline::Shard shard, Networks& networks, const Governor& governor,
       Recorder& recorder);
  ~Site();

  /// What is done about a damaged file in the data folder, and about the rules that then name what is lost.
  enum class OnDamage { fail, go_on };
  /// Finds all that would keep a Site from starting, and gives the plans of this shard's cameras.
  static std::vector<std::shared_ptr<const CameraPlan>> plan(const Config& config, pipeline::Shard shard,
                                                             Networks& networks, OnDamage on_damage = OnDamage::fail);

  /// In the order of the configuration.
  std::vector<std::shared_ptr<const Camera>> cameras() const;
  std::vector<CameraState> states() const;
  /// By name or id. Null if there is none.
  std::shared_ptr<const Camera> camera(const std::string& name) const;

  StoredPrivacy stored_privacy() const;
  bool is_privacy_unknown() const;

  /// `accepted` is called once it can no longer fail, before any camera changes.
  void set_file(const Config& file, const std::function<void()>& accepted);
  /// Changes the overlay and saves it. `edit` also gets the configuration now in force. Scene models whose files have
  /// changed are loaded again, so an edit that does nothing takes those up.
  void change(const std::function<void(Overlay&, const Config&)>& edit);

 private:
  void apply(const Config& file, Overlay overlay, bool edited, const std::function<void()>& accepted = [] {});
  void retire_absent();
  std::optional<Size> picture_size(const std::string& name) const;

  pipeline::Shard shard_;
  Networks& networks_;
  const Governor& governor_;
  Recorder& recorder_;

  std::mutex changing_;
  Config file_;
  Overlay overlay_;

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Camera>> cameras_;
  StoredPrivacy privacy_;
};

}  // namespace stillwatch::service
