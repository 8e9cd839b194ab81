#include "stillwatch/service/cameras/frame_observer.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/image/masked_picture.h"

namespace stillwatch::service {
namespace {

using namespace std::chrono_literals;

/// For each running camera, how many looks it had taken in the last round.
using Counts = std::map<std::weak_ptr<const Camera>, int64_t, std::owner_less<>>;

std::vector<FrameObserver::Look> new_looks(const Site& site, const FrameObserver::Wants& wants, Counts& counts) {
  std::vector<FrameObserver::Look> looks;
  const Counts before = std::exchange(counts, {});
  for (const std::shared_ptr<const Camera>& camera : site.cameras()) {
    if (camera->plan()->config.layout.privacy_unknown || !wants(camera->plan()->config)) continue;
    CameraState state = camera->state();
    const auto known = before.find(camera);
    const bool first = known == before.end();
    const bool is_new = state.status == events::Kind::online && (first || known->second != state.looks);
    if (is_new || !first) counts[camera] = state.looks;
    if (!is_new) continue;
    image::Frame frame =
        image::masked({state.located.frame, state.located.time, state.picture}, state.plan->config.layout.privacy);
    looks.push_back({std::move(state), std::move(frame), first});
  }
  return looks;
}

}  // namespace

FrameObserver::FrameObserver(const Site& site, Wants wants, Round round)
    : thread_([&site, wants = std::move(wants), round = std::move(round)](const std::stop_token& stop) {
        Counts counts;
        std::string failure;
        while (!stop.stop_requested()) {
          try {
            round(new_looks(site, wants, counts), until_stopped(stop));
          } catch (const std::exception& error) {
            const bool repeated = std::exchange(failure, error.what()) == error.what();
            if (!repeated && !stop.stop_requested()) spdlog::warn("{}", error.what());
          }
          std::this_thread::sleep_for(counts.empty() ? 200ms : 50ms);
        }
      }) {}

Progress until_stopped(std::stop_token stop) {
  return [stop = std::move(stop)](std::string_view /*job*/, double /*done*/, double /*total*/) {
    if (stop.stop_requested()) throw Error("the service is stopping");
  };
}

}  // namespace stillwatch::service
