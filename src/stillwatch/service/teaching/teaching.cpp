#include "stillwatch/service/teaching/teaching.h"

#include <spdlog/spdlog.h>

namespace stillwatch::service {

Teaching::Teaching(std::filesystem::path data, Site& site, nets::RuntimeOptions runtime)
    : data_(std::move(data)),
      site_(site),
      runtime_(std::move(runtime)),
      observer_(
          site, [this](const CameraConfig& camera) { return is_gathering(camera.settings.name); },
          [this](const std::vector<FrameObserver::Look>& looks, const Progress& /*progress*/) {
            for (const FrameObserver::Look& look : looks) session_of(look.state.plan->config.settings.name).see(look);
          }) {}

LabellingSession& Teaching::session_of(const std::string& camera) {
  const std::lock_guard lock(mutex_);
  return sessions_.try_emplace(camera, camera, data_, site_, runtime_).first->second;
}

bool Teaching::is_gathering(const std::string& camera) {
  try {
    return !unreadable_.contains(camera) && session_of(camera).is_gathering();
  } catch (const std::exception& error) {
    spdlog::warn("{} cannot be taught: {}", camera, error.what());
    unreadable_.insert(camera);
    return false;
  }
}

}  // namespace stillwatch::service
