#include "stillwatch/service/outputs/webhook.h"

#include <curl/curl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>

namespace stillwatch::service {

class Webhook::Client {
 public:
  struct Failure {
    std::string cause;
    bool retryable = true;
  };

  explicit Client(const WebhookConfig& config) {
    for (const std::string& header : {std::string("Content-Type: application/json"),
                                      config.token.empty() ? "Expect:" : "Authorization: Bearer " + config.token}) {
      headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
    }
    curl_easy_setopt(easy_.get(), CURLOPT_URL, config.url.with_secrets().c_str());
    curl_easy_setopt(easy_.get(), CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(easy_.get(), CURLOPT_USERAGENT, "stillwatch");
    curl_easy_setopt(easy_.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy_.get(), CURLOPT_TIMEOUT, 10L);
    curl_easy_setopt(easy_.get(), CURLOPT_WRITEFUNCTION, +[](char*, size_t, size_t count, void*) { return count; });
  }

  /// The multi interface is what lets it end promptly.
  std::optional<Failure> post(const std::string& body, const std::stop_token& stop) {
    curl_easy_setopt(easy_.get(), CURLOPT_COPYPOSTFIELDS, body.c_str());
    curl_multi_add_handle(multi_.get(), easy_.get());
    int running = 0;
    while (curl_multi_perform(multi_.get(), &running) == CURLM_OK && running > 0 && !stop.stop_requested()) {
      curl_multi_poll(multi_.get(), nullptr, 0, 100, nullptr);
    }
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &running);
    const CURLcode result = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi_.get(), easy_.get());
    if (result != CURLE_OK) return Failure{curl_easy_strerror(result)};
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2) return std::nullopt;
    return Failure{std::format("it answered {}", status), status >= 500 || status == 408 || status == 429};
  }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
};

Webhook::Webhook(WebhookConfig config, const Feed& feed, Feed::Place start) : config_(std::move(config)), feed_(feed) {
  static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
  std::ignore = once;
  thread_ = std::jthread([this, start](const std::stop_token& stop) { run(stop, start); });
}

void Webhook::run(const std::stop_token& stop, Feed::Place place) {
  Client client(config_);
  while (!stop.stop_requested()) {
    const std::shared_ptr<const Announcement> event = feed_.next(place, 0.2);
    lost_ += std::exchange(place.missed, 0);
    if (event && wants(*event)) ++(deliver(client, *event, stop) ? delivered_ : lost_);
  }
}

bool Webhook::wants(const Announcement& event) const {
  return (event.alarm || !config_.alarms_only) &&
         (config_.kinds.empty() || std::ranges::contains(config_.kinds, event.kind));
}

bool Webhook::deliver(Client& client, const Announcement& event, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  for (int retry = 0;; ++retry) {
    const std::optional<Client::Failure> failure = client.post(event.record, stop);
    if (stop.stop_requested()) return !failure;
    if (std::exchange(failing_, failure.has_value()) != failure.has_value()) {
      spdlog::log(failure ? spdlog::level::warn : spdlog::level::info, "the webhook at {} {}", config_.url.host(),
                  failure ? "failed: " + failure->cause : "works again");
    }
    if (!failure || !failure->retryable || retry == config_.retries) return !failure;
    stopped.wait_for(lock, stop, std::chrono::milliseconds(std::min(500 << retry, 30000)), [] { return false; });
  }
}

}  // namespace stillwatch::service
