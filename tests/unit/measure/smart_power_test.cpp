#include <arpa/inet.h>
#include <unistd.h>

#include <format>
#include <future>

#include "stillwatch/measure/meter.h"
#include "support.h"

namespace stillwatch::measure {
namespace {

/// Listens on a free loopback port.
class MockSmartPower {
 public:
  MockSmartPower() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(bind(listener_, generic, size) | listen(listener_, 1) | getsockname(listener_, generic, &size), 0);
    port_ = ntohs(address.sin_port);
  }
  ~MockSmartPower() {
    close(client_);
    close(listener_);
  }

  std::string address() const { return std::format("127.0.0.1:{}", port_); }
  void greet(std::string_view text) {
    client_ = accept(listener_, nullptr, nullptr);
    say(text);
  }
  void say(std::string_view text) const { EXPECT_EQ(write(client_, text.data(), text.size()), text.size()); }
  void hang_up() const { shutdown(client_, SHUT_RDWR); }

 private:
  int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  int client_ = -1;
  int port_ = 0;
};

TEST(SmartPower, IntegratesWattsUntilItHangsUp) {
  const ScratchFolder no_sensors;
  MockSmartPower mock;
  auto greeting = std::async(std::launch::async, [&] { mock.greet("SmartPower2\r\n5.1,2.0,10.2,0.000\r\n5.1,1.0,5"); });
  Meter meter({.sysfs = no_sensors.path(), .smart_power = mock.address(), .nvml_library = ""});
  greeting.get();
  const auto watts = [&] { return meter.since(meter.mark()).watts(); };
  // The bytes take a moment to arrive.
  const auto settled = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return watts();
  };
  EXPECT_NEAR(*watts(), 10.2, 1e-6);
  EXPECT_THAT(meter.covers(), testing::HasSubstr("supply"));

  const Meter::Mark from = meter.mark();
  mock.say(".1,0.000\r\n");
  EXPECT_NEAR(*settled(), 5.1, 1e-6);
  mock.hang_up();
  EXPECT_EQ(settled(), std::nullopt);
  EXPECT_EQ(meter.since(from).joules, std::nullopt);
}

}  // namespace
}  // namespace stillwatch::measure
