#include "stillwatch/media/reader.h"

#include <atomic>
#include <cmath>

#include "stillwatch/core/error.h"
#include "stillwatch/media/frame_stream.h"
#include "stillwatch/media/live_feed.h"

namespace stillwatch::media {

config::Fields ReadOptions::fields() {
  using config::Range;
  using enum config::Scope;
  const auto is_decoder = [this] {
    const bool known = hwaccel.empty() || av_hwdevice_find_type_by_name(hwaccel.c_str()) != AV_HWDEVICE_TYPE_NONE;
    return known ? "" : "one of FFmpeg's hardware decoders, such as cuda or vaapi";
  };
  config::Fields all = {
      {"start", &start, "Seconds into each video to start at", Range::from(0).below()},
      {"end", &end, "Seconds into each video to stop before"},
      {.name = "hwaccel",
       .value = &hwaccel,
       .help = "Decode video on hardware: cuda, vaapi, vulkan...",
       .rule = is_decoder,
       .scope = trusted_camera,
       .changes_results = false},
  };
  all.append_range(config::in_group(
      "Cameras", {
                     {.name = "udp", .value = &udp, .help = "RTSP over UDP", .scope = camera, .changes_results = false},
                     {.name = "timeout",
                      .value = &timeout,
                      .help = "Seconds that a camera may stay silent",
                      .range = Range::above(0, 1e6),
                      .scope = camera,
                      .changes_results = false},
                     {.name = "reconnect",
                      .value = &reconnect,
                      .help = "Seconds for which a camera that fails is tried again",
                      .range = Range::from(0),
                      .changes_results = false},
                     {.name = "endless",
                      .value = &endless,
                      .help = "Poll a snapshot URL or loop a video, and never give up",
                      .changes_results = false},
                 }));
  return all;
}

void ReadOptions::check() const {
  for (const double rate : rates) require(rate > 0 && std::isfinite(rate), "`rate` must be above 0, not {:.15g}", rate);
  config::check(*this);
  require(end > start, "`end` ({:.15g}) must come after `start` ({:.15g})", end, start);
}

class Reader::State {
 public:
  State(const std::string& input, ReadOptions options) {
    options.check();
    options.cancelled = [this, theirs = options.cancelled] { return closing_ || (theirs && theirs()); };
    stream_ = std::make_unique<FrameStream>(input, options);
    const Demuxer& source = stream_->source();
    frame_rate = source.frame_rate();
    if (source.is_live() || options.endless) {
      feed.emplace(input, options, std::move(stream_));
    } else {
      still = source.is_still();
      duration = source.duration();
    }
  }
  ~State() { closing_ = true; }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  std::optional<image::Frame> next() {
    if (!feed) return stream_->next();
    while (!feed->status().ended) {
      if (std::optional<LiveFeed::Arrival> arrival = feed->next(1)) return std::move(arrival->frame);
    }
    return std::nullopt;
  }

 private:
  std::atomic<bool> closing_ = false;
  std::unique_ptr<FrameStream> stream_;

 public:
  bool still = false;
  double duration = 0;
  double frame_rate = 0;
  std::optional<LiveFeed> feed;
};

Reader::Reader(const std::string& input, const ReadOptions& options)
    : state_(std::make_unique<State>(input, options)) {}
Reader::~Reader() = default;

std::optional<image::Frame> Reader::next() { return state_->next(); }
bool Reader::is_still() const { return state_->still; }
bool Reader::is_live() const { return state_->feed.has_value(); }
double Reader::duration() const { return state_->duration; }
double Reader::frame_rate() const { return state_->frame_rate; }
int64_t Reader::dropped() const { return state_->feed ? state_->feed->status().dropped : 0; }

}  // namespace stillwatch::media
