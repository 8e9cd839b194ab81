#include "stillwatch/media/reader.h"

#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "stillwatch/core/error.h"
#include "stillwatch/media/frame_stream.h"

namespace stillwatch::media {

void ReadOptions::check() const {
  for (const double rate : rates) require(rate > 0 && std::isfinite(rate), "--rate must be above 0, not {}", rate);
  require(start >= 0 && std::isfinite(start), "--start must be 0 or more, not {}", start);
  require(end > start, "--end ({}) must come after --start ({})", end, start);
  require(hwaccel.empty() || av_hwdevice_find_type_by_name(hwaccel.c_str()) != AV_HWDEVICE_TYPE_NONE,
          "--hwaccel {} is none of FFmpeg's hardware decoders, such as cuda, vaapi or drm", hwaccel);
}

class Reader::State {
 public:
  State(const std::string& input, const ReadOptions& options)
      : stream_(input, also_cancelled_by_closing(options)),
        still(stream_.source().is_still()),
        live(stream_.source().is_live()),
        duration(stream_.source().duration()),
        frame_rate(stream_.source().frame_rate()) {
    if (live) camera_thread_ = std::jthread([this] { follow_camera(); });
  }
  ~State() { closing_ = true; }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  std::optional<image::Frame> next() {
    if (!live) return stream_.next();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return newest_ || ended_; });
    if (!newest_ && failure_) std::rethrow_exception(failure_);
    return std::exchange(newest_, std::nullopt);
  }

 private:
  ReadOptions also_cancelled_by_closing(ReadOptions options) {
    options.check();
    options.cancelled = [this, theirs = options.cancelled] { return closing_ || (theirs && theirs()); };
    return options;
  }

  void follow_camera() {
    std::exception_ptr failure;
    try {
      while (std::optional<image::Frame> frame = closing_ ? std::nullopt : stream_.next()) {
        const std::lock_guard lock(mutex_);
        if (newest_) ++dropped;
        newest_ = std::move(frame);
        changed_.notify_one();
      }
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    failure_ = failure;
    ended_ = true;
    changed_.notify_one();
  }

  std::atomic<bool> closing_ = false;
  FrameStream stream_;

 public:
  const bool still;
  const bool live;
  const double duration;
  const double frame_rate;
  std::atomic<int64_t> dropped = 0;

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<image::Frame> newest_;
  std::exception_ptr failure_;
  bool ended_ = false;
  std::jthread camera_thread_;  // Last, so that it is joined before the rest goes.
};

Reader::Reader(const std::string& input, const ReadOptions& options)
    : state_(std::make_unique<State>(input, options)) {}
Reader::~Reader() = default;

std::optional<image::Frame> Reader::next() { return state_->next(); }
bool Reader::is_still() const { return state_->still; }
bool Reader::is_live() const { return state_->live; }
double Reader::duration() const { return state_->duration; }
double Reader::frame_rate() const { return state_->frame_rate; }
int64_t Reader::dropped() const { return state_->dropped; }

}  // namespace stillwatch::media
