#pragma once

#include "stillwatch/service/teaching/labelling_session.h"

namespace stillwatch::service {

/// Each camera's LabellingSession, and the thread that brings them frames.
class Teaching {
 public:
  Teaching(std::filesystem::path data, Site& site, nets::RuntimeOptions runtime);

  /// Throws if the camera's label set cannot be read. The camera is watched all the same.
  LabellingSession& session_of(const std::string& camera);

 private:
  bool is_gathering(const std::string& camera);

  const std::filesystem::path data_;
  Site& site_;
  const nets::RuntimeOptions runtime_;
  std::mutex mutex_;
  std::map<std::string, LabellingSession> sessions_;
  std::set<std::string> unreadable_;  ///< Used only by the observer's thread.
  FrameObserver observer_;
};

}  // namespace stillwatch::service
