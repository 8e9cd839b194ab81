#include "stillwatch/service/outputs/outputs.h"

#include <algorithm>

namespace stillwatch::service {

void Outputs::configure(const Config& config, Feed::Place start) {
  const std::lock_guard lock(mutex_);
  if (mqtt_ && config.mqtt != mqtt_->config()) mqtt_.reset();
  if (!mqtt_ && config.mqtt) mqtt_.emplace(*config.mqtt, shard_, site_, feed_, start, history_);
  std::list<Webhook> before = std::exchange(webhooks_, std::list<Webhook>());
  for (const WebhookConfig& hook : config.webhooks) {
    if (const auto same = std::ranges::find(before, hook, &Webhook::config); same != before.end()) {
      webhooks_.splice(webhooks_.end(), before, same);
    } else {
      webhooks_.emplace_back(hook, feed_, start);
    }
  }
}

void Outputs::describe(ServiceStatus& status) const {
  const std::lock_guard lock(mutex_);
  if (mqtt_) status.mqtt = {mqtt_->connected(), mqtt_->lost()};
  for (const Webhook& hook : webhooks_) {
    status.webhooks.push_back({hook.config().url.host(), hook.delivered(), hook.lost()});
  }
}

}  // namespace stillwatch::service
