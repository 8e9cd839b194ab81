#include "stillwatch/service/service.h"

#include <sched.h>
#include <spdlog/spdlog.h>

#include <format>
#include <locale>

#include "stillwatch/events/clock.h"
#include "stillwatch/media/url.h"
#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/naming/names_folder.h"

namespace stillwatch::service {
namespace {

/// Sets the CPU affinity to `count` cores: each camera has its own threads, so only the kernel can limit them all. The
/// cores start at the one that this thread is on, so that services on one machine tend to spread out.
void limit_cores(int count) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || count >= CPU_COUNT(&allowed)) return;
  cpu_set_t chosen{};
  for (int core = std::max(sched_getcpu(), 0); CPU_COUNT(&chosen) < count; core = (core + 1) % CPU_SETSIZE) {
    if (CPU_ISSET(core, &allowed)) CPU_SET(core, &chosen);
  }
  sched_setaffinity(0, sizeof chosen, &chosen);
}

/// What must come before any thread starts or any network is loaded.
std::unique_ptr<http::Server> prepare(const Config& config) {
  // Compiling a regex fills this cache of libstdc++'s without a lock.
  const auto& characters = std::use_facet<std::ctype<char>>(std::locale());
  for (int c = 0; c < 256; ++c) characters.narrow(static_cast<char>(c), 0);
  limit_cores(config.networks.detector.runtime.threads);
  return std::make_unique<http::Server>(config.http.listen);
}

/// A wrong rule is found now, and not after the networks have loaded.
Overlay checked_overlay(const Config& config) {
  Overlay overlay = Overlay::recover(config.data);
  overlay.follow_cameras(config);
  overlay.on_top_of(config);
  return overlay;
}

HttpConfig with_token(HttpConfig http, const Address& bound, const DataFolder& data) {
  http.listen = bound;
  // Extra host names mean a reverse proxy, through which remote users reach loopback.
  if (http.token.empty() && (!bound.is_loopback() || !http.hosts.empty())) http.token = data.token();
  return http;
}

}  // namespace

Service::Service(const ServeOptions& options) : Service(options, options.config()) {}

Service::Service(const ServeOptions& options, const Config& config) : Service(options, config, prepare(config)) {}

Service::Service(ServeOptions options, Config config, std::unique_ptr<http::Server> server)
    : options_(std::move(options)),
      first_(std::move(config)),
      started_(events::clock_now()),
      data_(first_.data),
      first_overlay_(checked_overlay(first_)),
      http_(with_token(first_.http, server->address(), data_)),
      recorder_(data_.events_file(), first_.retention, Outputs::names_in(first_)),
      networks_(networks_ready_for_names(first_), options_.progress),
      power_(first_.sensors, first_.limits, networks_),
      site_(first_, first_overlay_, options_.shard, networks_, power_.governor(), recorder_),
      teaching_(data_.path(), site_, networks_.runtime()),
      naming_(first_, site_, networks_.runtime()),
      wiper_(data_, naming_.folder()),
      outputs_(options_.shard, site_, recorder_),
      guard_(http_),
      router_(api::routes(*this)),
      server_(std::move(server)) {
  outputs_.configure(first_);
  server_->start(router_, guard_);
}

std::vector<CameraConfig> Service::check(const ServeOptions& options) {
  const Config file = options.config();
  Overlay overlay = Overlay::load(file.data);
  overlay.follow_cameras(file);
  const Config config = overlay.on_top_of(file);
  for (const CameraConfig& camera : config.cameras) {
    const media::VideoSource& source = camera.settings.url;
    require(source.url() || std::filesystem::exists(source.with_secrets()), "{}\"url\" names {}, which does not exist",
            camera.where, source.shown());
  }
  Networks networks(networks_with_names(config), options.progress);
  const PowerMonitor power(config.sensors, config.limits, networks);
  std::vector<CameraConfig> cameras;
  for (const auto& plan : Site::plan(config, options.shard, networks)) cameras.push_back(plan->config);
  return cameras;
}

std::vector<std::string> Service::reload() {
  const std::lock_guard lock(reloading_);
  Config config = options_.config();
  std::vector<std::string> pending;
  const auto keep = [&](auto& setting, const auto& in_force, const char* keys) {
    if (std::exchange(setting, in_force) != in_force)
      pending.push_back(std::format("a change to {} needs a restart", keys));
  };
  keep(config.http, first_.http, "listen, token or hosts");
  keep(config.data, first_.data, "data");
  pipeline::LocateOptions asked = std::exchange(config.networks, first_.networks);
  config::Values networks = config::values_of(site_fields(asked));
  keep(networks, config::values_of(site_fields(config.networks)), "the detector, names, device or threads");
  keep(config.sensors, first_.sensors, "sysfs or smart_power");
  power_.check(config.limits);
  // A new output gets the events of the cameras that come with it.
  site_.set_file(config, [&] { recorder_.outbox().set_outputs(Outputs::names_in(config)); });
  power_.set_limits(config.limits);
  recorder_.set_retention(config.retention);
  outputs_.configure(config);
  spdlog::info("reloaded the configuration");
  for (const std::string& line : pending) spdlog::warn("{}", line);
  return pending;
}

ServiceStatus Service::status() const {
  const detect::Detector* detector = networks_.locator().detector();
  ServiceStatus status{.started = started_,
                       .cpu_seconds = process_cpu_seconds(),
                       .threads = networks_.threads(),
                       .shard = options_.shard,
                       .detector = first_.networks.detector.name,
                       .precision = detector != nullptr ? std::optional(detector->precision()) : std::nullopt,
                       .device = first_.networks.detector.runtime.device,
                       .pace = power_.governor().pace(),
                       .readings = power_.readings(),
                       .store = recorder_.status(),
                       .set_aside = data_.set_aside(),
                       .privacy_unknown = site_.is_privacy_unknown()};
  outputs_.describe(status);
  return status;
}

}  // namespace stillwatch::service
