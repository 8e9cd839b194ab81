#pragma once

#include <atomic>
#include <thread>

#include "stillwatch/service/store/feed.h"

namespace stillwatch::service {

/// Posts events to one URL, in order, on a thread of its own. An event is tried a bounded number of times.
class Webhook {
 public:
  /// It begins with the announcement at `start`.
  Webhook(WebhookConfig config, const Feed& feed, Feed::Place start);

  const WebhookConfig& config() const { return config_; }
  int64_t delivered() const { return delivered_; }
  /// Events that were given up on, or that went by while it was busy with older ones.
  int64_t lost() const { return lost_; }

 private:
  class Client;
  void run(const std::stop_token& stop, Feed::Place place);
  bool wants(const Announcement& event) const;
  bool deliver(Client& client, const Announcement& event, const std::stop_token& stop);

  const WebhookConfig config_;
  const Feed& feed_;
  bool failing_ = false;
  std::atomic<int64_t> delivered_ = 0;
  std::atomic<int64_t> lost_ = 0;
  std::jthread thread_;
};

}  // namespace stillwatch::service
