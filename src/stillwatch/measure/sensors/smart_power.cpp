// The Odroid SmartPower2 sends one client a line a second: volts,amps,watts,watt_hours. Its watt-hours advance only
// while its web page is open, so the watts are used.

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <memory>
#include <sstream>
#include <utility>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/measure/sensors/sensors.h"

namespace stillwatch::measure {
namespace {

constexpr int kTimeoutSeconds = 3;

class SmartPower {
 public:
  SmartPower() = default;
  ~SmartPower() { hang_up(); }
  SmartPower(const SmartPower&) = delete;
  SmartPower& operator=(const SmartPower&) = delete;

  /// Gives the cause of a failure.
  std::optional<std::string> dial(const std::string& host, const std::string& port) {
    const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int failure = getaddrinfo(host.c_str(), port.c_str(), &hints, &found)) return gai_strerror(failure);
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, freeaddrinfo);
    socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const timeval timeout{kTimeoutSeconds, 0};
    setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (connect(socket_, address->ai_addr, address->ai_addrlen) != 0) {
      return errno == EINPROGRESS ? "no answer" : last_system_error();
    }
    for (const double start = wall_seconds(); socket_ >= 0 && wall_seconds() < start + kTimeoutSeconds;) {
      pollfd wanted{socket_, POLLIN, 0};
      poll(&wanted, 1, 100);
      if (watts()) return std::nullopt;
    }
    return "it sent no reading; it serves one client at a time";
  }

  /// The latest reading, unless it is stale. It does not wait.
  std::optional<double> watts() {
    char bytes[4096];
    const ssize_t count = recv(socket_, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) hang_up();
    for (ssize_t i = 0; i < count; ++i) {
      if (bytes[i] != '\n' && bytes[i] != '\r') {
        if (line_.size() < 100) line_ += bytes[i];
      } else if (const std::optional<double> watts = smart_power_watts(std::exchange(line_, {}))) {
        watts_ = watts;
        heard_ = wall_seconds();
      }
    }
    return socket_ >= 0 && wall_seconds() < heard_ + kTimeoutSeconds ? watts_ : std::nullopt;
  }

 private:
  void hang_up() {
    if (socket_ >= 0) close(std::exchange(socket_, -1));
  }

  int socket_ = -1;
  std::string line_;
  std::optional<double> watts_;
  double heard_ = 0;
};

}  // namespace

std::optional<double> smart_power_watts(const std::string& line) {
  std::istringstream words(line);
  double values[4];
  char comma = ',';
  for (double& value : values) {
    if (comma != ',' || !(words >> value)) return std::nullopt;
    words >> comma;
  }
  return values[2];
}

void connect_smart_power(const std::string& address, Sensors& sensors) {
  const size_t colon = address.find(':');
  const auto meter = std::make_shared<SmartPower>();
  const auto failure =
      meter->dial(address.substr(0, colon), colon == std::string::npos ? "23" : address.substr(colon + 1));
  if (failure) throw Error("cannot read the SmartPower at {}: {}", address, *failure);
  sensors.power.push_back({"everything on the supply (SmartPower)",
                           PowerSensor::Reach::supply,
                           {{"supply", Rail::Unit::watts, [meter] { return meter->watts(); }}},
                           5});
}

}  // namespace stillwatch::measure
