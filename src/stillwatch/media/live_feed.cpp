#include "stillwatch/media/live_feed.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/media/frame_stream.h"
#include "stillwatch/media/url.h"

namespace stillwatch::media {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kFirstRetrySeconds = 0.25;
constexpr double kLongestRetrySeconds = 8;
/// How long a camera may send data but no whole picture, besides its timeout. Keyframes can be this far apart.
constexpr double kKeyframeSeconds = 20;
/// A recording whose playback falls further behind than this does not try to catch up.
constexpr double kMaxLateSeconds = 1;

}  // namespace

LiveFeed::LiveFeed(std::string input, ReadOptions options) : LiveFeed(std::move(input), std::move(options), nullptr) {}

LiveFeed::LiveFeed(std::string input, ReadOptions options, std::unique_ptr<FrameStream> opened)
    : input_(std::move(input)),
      options_(std::move(options)),
      connected_at_(wall_seconds()),
      thread_(&LiveFeed::run, this, std::move(opened)) {}

LiveFeed::~LiveFeed() { close(); }

void LiveFeed::close() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

std::optional<LiveFeed::Arrival> LiveFeed::next(double seconds) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, Seconds(seconds), [&] { return !waiting_.empty() || status_.ended || closing_; });
  if (waiting_.empty()) {
    if (fatal_) throw InputError("{}", *fatal_);
    return std::nullopt;
  }
  Arrival arrival = std::move(waiting_.front());
  waiting_.pop_front();
  return arrival;
}

LiveFeed::Status LiveFeed::status() const {
  const std::lock_guard lock(mutex_);
  Status status = status_;
  status.ended = status.ended && waiting_.empty() && !fatal_;
  return status;
}

void LiveFeed::run(std::unique_ptr<FrameStream> stream) {
  for (bool goes_on = true; goes_on && !cancelled();) {
    try {
      const std::unique_ptr<FrameStream> connection = stream ? std::exchange(stream, nullptr) : connect();
      goes_on = follow(*connection);
    } catch (const std::exception& error) {
      goes_on = !cancelled() && recover_from(error.what());
    }
  }
  const std::lock_guard lock(mutex_);
  status_.ended = true;
  changed_.notify_all();
}

std::unique_ptr<FrameStream> LiveFeed::connect() {
  connected_at_ = wall_seconds();
  picture_deadline_ = connected_at_ + 2 * options_.timeout + kKeyframeSeconds;
  skipped_ = 0;
  ReadOptions options = options_;
  options.start = 0;
  options.end = ReadOptions().end;
  options.threads = 1;
  options.cancelled = [this] { return cancelled() || wall_seconds() > picture_deadline_; };
  return std::make_unique<FrameStream>(input_, options);
}

bool LiveFeed::follow(FrameStream& stream) {
  const Demuxer& source = stream.source();
  const double period = options_.rates.empty() ? 1 / source.frame_rate() : 1 / std::ranges::max(paced_rates());
  // A recording is played in real time, from this moment.
  double started = connected_at_;
  double length = 0;
  std::optional<image::Frame> origin;
  while (!cancelled()) {
    stream.set_rates(paced_rates());
    std::optional<image::Frame> frame = stream.next();
    if (!frame) break;
    if (!source.is_live()) {
      started = std::max(started, wall_seconds() - frame->time - kMaxLateSeconds);
      sleep_until(started + frame->time);
    }
    length = frame->time + period;
    if (!origin) {
      const double gap = last_ ? std::max(wall_seconds() - last_->at, 1e-3) : 0;
      origin = last_ ? image::Frame{last_->frame.index + 1, last_->frame.time + gap - frame->time} : image::Frame();
    }
    frame->index += origin->index;
    frame->time += origin->time;
    if (sampling_slot(frame->time, 1000) >= options_.end * 1000) return false;
    picture_deadline_ = wall_seconds() + options_.timeout + kKeyframeSeconds + 2 * period / pace_;
    deliver(std::move(*frame), stream);
  }
  if (cancelled() || stream.reached_end()) return false;
  if (wall_seconds() > picture_deadline_ && picture_deadline_ > 0)
    throw Error("it sends no picture that can be decoded");
  if (!source.is_live()) {
    sleep_until(started + std::max(std::min(length, source.duration()), period));
    return true;
  }
  // Over HTTP a recording of unknown length looks just like a camera.
  if (!options_.endless && !input_.starts_with("rtsp")) return false;
  throw Error("the stream ended");
}

void LiveFeed::deliver(image::Frame frame, const FrameStream& stream) {
  const double now = wall_seconds();
  last_ = {{frame.index, frame.time}, now};
  // The backoff keeps growing for a camera that fails again straight after each connection.
  if (!stream.source().is_live() || now > connected_at_ + kLongestRetrySeconds) retry_seconds_ = 0;
  const std::lock_guard lock(mutex_);
  status_.problem.clear();
  status_.dropped += stream.skipped() - std::exchange(skipped_, stream.skipped());
  const double cpu_seconds = thread_cpu_seconds();
  status_.decoding = {status_.decoding.calls + 1, cpu_seconds, cpu_seconds};
  if (sampling_slot(frame.time, 1000) < options_.start * 1000) return;
  if (!waiting_.empty() && frame.time > waiting_.front().frame.time + options_.backlog) {
    status_.dropped += std::ssize(waiting_);
    waiting_.clear();
  }
  waiting_.push_back({std::move(frame), now});
  changed_.notify_all();
}

bool LiveFeed::recover_from(const std::string& error) {
  const std::string prefix = redacted(input_) + ": ";
  const std::string problem = error.starts_with(prefix) ? error.substr(prefix.size()) : error;
  {
    const std::lock_guard lock(mutex_);
    ++status_.failures;
    if (!options_.endless) {
      if (!last_ || wall_seconds() > last_->at + options_.reconnect) {
        fatal_ = prefix + problem;
        return false;
      }
      if (status_.problem.empty()) spdlog::warn("{}{}; connecting again", prefix, problem);
    }
    status_.problem = problem;
  }
  retry_seconds_ = std::clamp(2 * retry_seconds_, kFirstRetrySeconds, kLongestRetrySeconds);
  sleep_until(wall_seconds() + retry_seconds_);
  return true;
}

std::vector<double> LiveFeed::paced_rates() const {
  std::vector<double> rates = options_.rates;
  for (double& rate : rates) rate *= pace_;
  return rates;
}

void LiveFeed::sleep_until(double time) {
  std::unique_lock lock(mutex_);
  while (!cancelled() && wall_seconds() < time) changed_.wait_for(lock, Seconds(std::min(time - wall_seconds(), 0.2)));
}

}  // namespace stillwatch::media
