#include "stillwatch/service/outputs/webhook.h"

#include <curl/curl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <format>

#include "stillwatch/core/system_paths.h"

namespace stillwatch::service {
namespace {

constexpr int kLongestWaitMilliseconds = 5000;

/// An answer such as 401 or 404 is about the receiver's setup, which may be mended, so an alarm waits for that. These
/// are about the event itself, which would then hold up all later ones.
bool is_worth_retrying(long status, bool alarm) {
  if (status >= 500 || status == 408 || status == 429) return true;
  return alarm && !std::ranges::contains(std::array{400, 409, 413, 415, 422}, status);
}

}  // namespace

class Webhook::Client {
 public:
  struct Failure {
    std::string cause;
    long status = 503;
  };

  explicit Client(const WebhookConfig& config) {
    for (const std::string& header : {std::string("Content-Type: application/json"),
                                      config.token.empty() ? "Expect:" : "Authorization: Bearer " + config.token}) {
      headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
    }
    curl_easy_setopt(easy_.get(), CURLOPT_URL, config.url.with_secrets().c_str());
    curl_easy_setopt(easy_.get(), CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(easy_.get(), CURLOPT_USERAGENT, "stillwatch");
    const std::filesystem::path authorities = config.ca_file.empty() ? system_authorities() : config.ca_file;
    if (!authorities.empty()) curl_easy_setopt(easy_.get(), CURLOPT_CAINFO, authorities.c_str());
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
    return Failure{std::format("it answered {}", status), status};
  }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
};

Webhook::Webhook(WebhookConfig config, std::string name, Outbox& outbox)
    : config_(std::move(config)),
      name_(std::move(name)),
      events_(outbox, name_, "the webhook at " + config_.url.host()) {
  static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
  std::ignore = once;
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Webhook::run(const std::stop_token& stop) {
  Client client(config_);
  while (!stop.stop_requested()) {
    events_.log_progress();
    const std::optional<Outbox::Entry> entry = events_.next(0.2);
    if (!entry) continue;
    const bool wanted = wants(entry->event);
    const bool taken = wanted && deliver(client, entry->event, stop);
    if (wanted && !taken && stop.stop_requested()) return;
    if (wanted) ++(taken ? delivered_ : lost_);
    events_.confirm(entry->after, wanted);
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
  for (int retry = 0, wait = 500;; ++retry, wait = std::min(2 * wait, kLongestWaitMilliseconds)) {
    const std::optional<Client::Failure> failure = client.post(event.record, stop);
    if (stop.stop_requested()) return !failure;
    if (std::exchange(failing_, failure.has_value()) != failure.has_value()) {
      spdlog::log(failure ? spdlog::level::warn : spdlog::level::info, "the webhook at {} {}", config_.url.host(),
                  failure ? "failed: " + failure->cause : "works again");
    }
    if (!failure || !is_worth_retrying(failure->status, event.alarm) || retry == config_.retries) return !failure;
    events_.log_progress();
    if (stopped.wait_for(lock, stop, std::chrono::milliseconds(wait), [&] { return stop.stop_requested(); }))
      return false;
  }
}

}  // namespace stillwatch::service
