#pragma once

#include <atomic>
#include <thread>

#include "stillwatch/service/config/config.h"
#include "stillwatch/service/store/outbox.h"

namespace stillwatch::service {

/// Posts events to one URL, at least once and in order, on a thread of its own.
class Webhook {
 public:
  /// `name` is its name in the outbox.
  Webhook(WebhookConfig config, std::string name, Outbox& outbox);

  const WebhookConfig& config() const { return config_; }
  const std::string& name() const { return name_; }
  int64_t delivered() const { return delivered_; }
  /// Events that were refused or given up on, or that could neither be stored nor wait in memory.
  int64_t lost() const { return lost_ + events_.missed(); }
  double seconds_behind() const { return events_.seconds_behind(); }

 private:
  class Client;
  void run(const std::stop_token& stop);
  bool wants(const Announcement& event) const;
  bool deliver(Client& client, const Announcement& event, const std::stop_token& stop);

  const WebhookConfig config_;
  const std::string name_;
  Outbox::Reader events_;
  bool failing_ = false;
  std::atomic<int64_t> delivered_ = 0;
  std::atomic<int64_t> lost_ = 0;
  std::jthread thread_;
};

}  // namespace stillwatch::service
