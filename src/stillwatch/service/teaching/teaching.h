#pragma once

#include "stillwatch/service/teaching/labelling_session.h"

namespace stillwatch::service {

/// The cameras' teachers, and the thread that brings them frames.
class Teaching {
 public:
  Teaching(std::filesystem::path data, Site& site, nets::RuntimeOptions runtime);

  /// Throws if the camera's course cannot be read. The camera is watched all the same.
  LabellingSession& session_of(const std::string& camera);

 private:
  bool is_gathering(const std::string& camera);

  const std::filesystem::path data_;
  Site& site_;
  const nets::RuntimeOptions runtime_;
  std::mutex mutex_;
  std::map<std::string, LabellingSession> sessions_;
  std::set<std::string> unreadable_;  ///< The onlooker's own.
  FrameObserver observer_;
};

}  // namespace stillwatch::service
