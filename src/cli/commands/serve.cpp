#include <poll.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <format>
#include <thread>

#include "cli/locate_arguments.h"
#include "cli/terminal.h"
#include "stillwatch/service/config/camera_keys.h"
#include "stillwatch/service/service.h"
#include "stillwatch/service/store/records.h"

namespace stillwatch::cli {
namespace {

std::atomic<bool> hung_up = false;

/// The service does not wait for a reader that has stopped reading, or gone.
bool output_has_room() {
  pollfd output{.fd = STDOUT_FILENO, .events = POLLOUT};
  return poll(&output, 1, 0) == 1 && output.revents == POLLOUT;
}

/// Ends the process if it is still there 1.5 s after a signal. A name lookup, or the loading or a call of a network,
/// cannot be interrupted, and all that was announced is on the disk already.
std::jthread start_watchdog() {
  return std::jthread([](const std::stop_token& ended) {
    for (int tenths = 0; !ended.stop_requested(); tenths += interrupted() ? 1 : 0) {
      if (tenths == 15) _exit(0);
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  });
}

class Serve final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", options_.inputs, "A .toml configuration, camera URLs, V4L2 devices, or videos to loop");
    arguments.add("--listen", options_.listen, "Any address but loopback needs the token [127.0.0.1:8420]");
    arguments.add("--data", options_.data, "The folder for events and settings [stillwatch-data]");
    arguments.flag("--check", check_, "Only check the configuration");
    arguments.add("--shard", shard_, "K/N: watch the K-th, from 0, of N stable shares of the cameras");
    locate_.declare_for_service(arguments);
    arguments.json(json_);
  }

  void run() override {
    options_.shard = pipeline::Shard::parse(shard_);
    options_.given = locate_.given();
    options_.progress = show_progress;
    check_ ? check() : serve();
  }

 private:
  void check() const {
    const std::vector<service::CameraConfig> cameras = service::Service::check(options_);
    for (const service::CameraConfig& camera : cameras) {
      print_line(wants_json(json_) ? service::summary_of(camera)
                                   : std::format("{}: {}", camera.settings.name, camera.settings.url.shown()));
    }
    if (!wants_json(json_)) print_line("The configuration is valid.");
  }

  void serve() const {
    std::signal(SIGHUP, [](int) { hung_up = true; });
    for (const int otherwise_fatal : {SIGPIPE, SIGXFSZ}) std::signal(otherwise_fatal, SIG_IGN);
    const std::jthread watchdog = start_watchdog();
    service::Service service(options_);
    spdlog::info("listening on http://{}", service.address().text());
    service::Feed::Place place;
    while (!interrupted()) {
      try {
        if (hung_up.exchange(false)) service.reload();
      } catch (const std::exception& error) {
        spdlog::warn("the configuration stays as it was: {}", error.what());
      }
      print_next_event(service.feed(), place);
    }
  }

  void print_next_event(const service::Feed& feed, service::Feed::Place& place) const {
    if (!output_has_room()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    } else if (const auto event = feed.next(place, 0.1)) {
      const std::string line = (wants_json(json_) ? event->record : service::sentence_of(event->record)) + '\n';
      std::ignore = write(STDOUT_FILENO, line.data(), line.size());  // A full disk must not stop the service.
    }
  }

  service::ServeOptions options_;
  LocateArguments locate_;
  std::string shard_ = "0/1";
  bool check_ = false;
  bool json_ = false;
};

const Registered<Serve> kServe("serve", "Watch cameras, and tell other systems what happens");

}  // namespace
}  // namespace stillwatch::cli
