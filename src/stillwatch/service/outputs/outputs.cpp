#include "stillwatch/service/outputs/outputs.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::service {

std::vector<std::string> Outputs::names_in(const Config& config) {
  std::vector<std::string> names;
  for (const WebhookConfig& hook : config.webhooks) {
    std::string name = "webhook " + nets::checksum_of(hook.url.identity()).substr(0, 16);
    while (std::ranges::contains(names, name)) name += '+';
    names.push_back(name);
  }
  if (config.mqtt) names.emplace_back(Mqtt::kName);
  return names;
}

void Outputs::configure(const Config& config) {
  const std::lock_guard lock(mutex_);
  if (mqtt_ && config.mqtt != mqtt_->config()) mqtt_.reset();
  if (!mqtt_ && config.mqtt) mqtt_.emplace(*config.mqtt, shard_, site_, recorder_.outbox(), recorder_.history());
  const std::vector<std::string> names = names_in(config);
  const auto wanted = std::views::zip(config.webhooks, names);
  // First, since one that is changed shares its place with its successor.
  std::erase_if(webhooks_, [&](const Webhook& hook) {
    return !std::ranges::contains(wanted, std::tie(hook.config(), hook.name()));
  });
  std::list<Webhook> kept = std::exchange(webhooks_, std::list<Webhook>());
  for (const auto& [hook, name] : wanted) {
    if (const auto same = std::ranges::find(kept, name, &Webhook::name); same != kept.end()) {
      webhooks_.splice(webhooks_.end(), kept, same);
    } else {
      webhooks_.emplace_back(hook, name, recorder_.outbox());
    }
  }
}

void Outputs::describe(ServiceStatus& status) const {
  const std::lock_guard lock(mutex_);
  if (mqtt_) status.mqtt = {mqtt_->connected(), mqtt_->lost(), mqtt_->seconds_behind()};
  for (const Webhook& hook : webhooks_) {
    status.webhooks.push_back({hook.config().url.host(), hook.delivered(), hook.lost(), hook.seconds_behind()});
  }
}

}  // namespace stillwatch::service
