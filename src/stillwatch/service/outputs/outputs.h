#pragma once

#include <list>
#include <mutex>

#include "stillwatch/pipeline/batch/shard.h"
#include "stillwatch/service/outputs/mqtt.h"
#include "stillwatch/service/outputs/webhook.h"
#include "stillwatch/service/status.h"

namespace stillwatch::service {

/// The broker and the webhooks of a configuration.
class Outputs {
 public:
  Outputs(pipeline::Shard shard, const Site& site, Recorder& recorder)
      : shard_(shard), site_(site), recorder_(recorder) {}

  /// What the Outbox knows them by: the webhooks in order, and then the broker. They hold no secret.
  static std::vector<std::string> names_in(const Config& config);

  /// Leaves running those that are unchanged. The Outbox must know their names.
  void configure(const Config& config);
  /// Fills in the status of MQTT and the webhooks.
  void describe(ServiceStatus& status) const;

 private:
  pipeline::Shard shard_;
  const Site& site_;
  Recorder& recorder_;
  mutable std::mutex mutex_;
  std::optional<Mqtt> mqtt_;
  std::list<Webhook> webhooks_;
};

}  // namespace stillwatch::service
