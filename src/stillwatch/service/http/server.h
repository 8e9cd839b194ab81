#pragma once

#include <memory>

#include "stillwatch/service/http/guard.h"
#include "stillwatch/service/http/router.h"

namespace stillwatch::service::http {

inline constexpr size_t kMaxBodyBytes = 256 << 10;
inline constexpr int kMaxStreams = 24;
/// It leaves the cameras and the store some of the usual 1024 file descriptors.
inline constexpr size_t kMaxConnections = 768;

class Server {
 public:
  /// Takes the address, or throws. Port 0 takes any free one.
  explicit Server(const Address& address);
  /// Ends open streams, and waits for the handlers that are running.
  ~Server();

  const Address& address() const;
  /// Starts to answer. Both must outlive the server.
  void start(const Router& router, const Guard& guard);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace stillwatch::service::http
