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
  Outputs(pipeline::Shard shard, const Site& site, const Feed& feed, const EventHistory& history)
      : shard_(shard), site_(site), feed_(feed), history_(history) {}

  /// Leaves running those that are unchanged. The new ones begin with the announcement at `start`.
  void configure(const Config& config, Feed::Place start);
  /// Fills in the status of MQTT and the webhooks.
  void describe(ServiceStatus& status) const;

 private:
  pipeline::Shard shard_;
  const Site& site_;
  const Feed& feed_;
  const EventHistory& history_;
  mutable std::mutex mutex_;
  std::optional<Mqtt> mqtt_;
  std::list<Webhook> webhooks_;
};

}  // namespace stillwatch::service
