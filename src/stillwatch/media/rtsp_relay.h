#pragma once

#include <string>
#include <thread>

#include "stillwatch/media/certificate_pins.h"

namespace stillwatch::media {

/// Carries one RTSP session between FFmpeg and a camera that asks for a DigestLogin, and signs each request on the way.
/// FFmpeg gives no other way to add a header. Video must be interleaved in that connection.
class RtspRelay {
 public:
  /// Listens on loopback.
  RtspRelay(const Url& camera, CertificatePins pins);

  /// What FFmpeg opens.
  const std::string& address() const { return address_; }
  /// FFmpeg must send this, which keeps the machine's other users out.
  const std::string& user_agent() const { return user_agent_; }

 private:
  std::string address_;
  std::string user_agent_;
  std::jthread thread_;
};

}  // namespace stillwatch::media
