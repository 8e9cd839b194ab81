#pragma once

#include <memory>
#include <mutex>

#include "stillwatch/service/cameras/power_monitor.h"
#include "stillwatch/service/cameras/site.h"
#include "stillwatch/service/http/server.h"
#include "stillwatch/service/naming/naming.h"
#include "stillwatch/service/options.h"
#include "stillwatch/service/outputs/outputs.h"
#include "stillwatch/service/privacy/wiper.h"
#include "stillwatch/service/status.h"
#include "stillwatch/service/store/data_folder.h"
#include "stillwatch/service/store/history.h"
#include "stillwatch/service/teaching/teaching.h"

namespace stillwatch::service {

/// All of `stillwatch serve`: it runs the cameras and the HTTP server until it is destroyed. Any thread may call it.
class Service {
 public:
  explicit Service(const ServeOptions& options);

  /// Finds what would keep it from starting, short of connecting to anything, and gives this shard's cameras.
  static std::vector<CameraConfig> check(const ServeOptions& options);

  /// Reads the configuration again. If that throws, all stays as it was. Returns a line for what needs a restart.
  std::vector<std::string> reload();

  const Address& address() const { return server_->address(); }
  /// Empty if none is needed.
  const std::string& token() const { return http_.token; }
  const std::filesystem::path& data() const { return data_.path(); }
  Site& site() { return site_; }
  Networks& networks() { return networks_; }
  Teaching& teaching() { return teaching_; }
  Naming& naming() { return naming_; }
  Wiper& wiper() { return wiper_; }
  const EventHistory& history() const { return recorder_.history(); }
  const Feed& feed() const { return recorder_.feed(); }
  const http::Guard& guard() const { return guard_; }
  ServiceStatus status() const;

 private:
  Service(const ServeOptions& options, const Config& config);
  Service(ServeOptions options, Config config, std::unique_ptr<http::Server> server);

  const ServeOptions options_;
  const Config first_;
  const double started_;
  std::mutex reloading_;
  // Each of these uses only those above it.
  DataFolder data_;
  const Overlay first_overlay_;
  const HttpConfig http_;
  Recorder recorder_;
  Networks networks_;
  PowerMonitor power_;
  Site site_;
  Teaching teaching_;
  Naming naming_;
  Wiper wiper_;
  Outputs outputs_;
  http::Guard guard_;
  http::Router router_;
  std::unique_ptr<http::Server> server_;
};

}  // namespace stillwatch::service
