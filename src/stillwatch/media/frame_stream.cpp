#include "stillwatch/media/frame_stream.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/media/decoded_picture.h"
#include "stillwatch/media/picture_limits.h"

namespace stillwatch::media {
namespace {

/// The furthest that any codec reorders a frame.
constexpr size_t kMaxReordering = 32;
/// Corruption lasts until a keyframe, but streams with intra refresh recover gradually and have none.
constexpr double kMaxDamageSeconds = 10;
constexpr double kTimeRounding = 5e-4;

std::string_view why_no_frame(const Demuxer& source) {
  if (!source.is_still()) return "no frame of it can be decoded";
  return source.stream().codecpar->codec_id == AV_CODEC_ID_WEBP ? "the image is animated, damaged or cut short"
                                                                : "the image is damaged or cut short";
}

}  // namespace

FrameStream::FrameStream(const std::string& input, const ReadOptions& options)
    : options_(options), source_(input, options), decoder_(source_, options), queue_(source_.stream()) {
  for (const double rate : options.rates) samplers_.emplace_back(rate, options.start);
}

void FrameStream::set_rates(const std::vector<double>& rates) {
  if (rates == options_.rates) return;
  options_.rates = rates;
  samplers_.clear();
  for (const double rate : rates) samplers_.emplace_back(rate, std::max(options_.start, index_ < 0 ? 0 : time_ + 1e-3));
}

bool FrameStream::reached_end() const { return time_ >= options_.end - kTimeRounding; }

std::optional<image::Frame> FrameStream::next() {
  while (!ended_) {
    FramePtr decoded = decode();
    if (!decoded) {
      ended_ = true;
      source_.check_complete();
      if (saw_whole_frame_ || (options_.cancelled && options_.cancelled())) break;
      check_picture_size(source_.name(), take_refused_size(), source_.most_pixels());
      throw InputError("{}: {}", source_.name(), why_no_frame(source_));
    }
    image::Frame frame = place(*decoded);
    if (is_damaged(*decoded, frame.time)) continue;
    saw_whole_frame_ = true;
    ended_ = source_.is_still() || reached_end();
    if (!source_.is_still() && (ended_ || !is_wanted(frame.time))) continue;
    // A container's pixel shape overrides the codec's, as it does in players.
    const AVRational shape = source_.stream().sample_aspect_ratio;
    if (shape.num > 0) decoded->sample_aspect_ratio = shape;
    levels_.apply(*decoded);
    frame.picture = picture_of(decoder_.download(std::move(decoded)));
    check_picture_size(source_.name(), frame.picture->size(), source_.most_pixels());
    return frame;
  }
  return std::nullopt;
}

FramePtr FrameStream::decode() {
  while (true) {
    if (FramePtr frame = decoder_.receive()) return frame;
    if (drained_) return nullptr;
    if (after_gap_) {
      decoder_.send(*after_gap_->packet, true);
      after_gap_.reset();
    } else if (std::optional<PacketQueue::Entry> entry = queue_.pop(); entry && entry->follows_gap) {
      decoder_.drain();
      after_gap_ = std::move(entry);
    } else if (entry) {
      decoder_.send(*entry->packet, entry->wanted);
    } else if (read_all_) {
      decoder_.drain();
      drained_ = true;
    } else {
      read_packet();
    }
  }
}

void FrameStream::read_packet() {
  PacketPtr packet = source_.next();
  if (!packet) {
    read_all_ = true;
    queue_.close();
    return;
  }
  bool wanted = may_be_wanted(*packet);
  if (wanted && packets_are_frames_ && origin_ && source_.is_behind()) {
    wanted = false;
    ++skipped_;
  }
  if (!wanted) unwanted_pts_.insert(packet->pts);
  queue_.push(std::move(packet), wanted, decoder_.reorders_frames());
}

bool FrameStream::may_be_wanted(const AVPacket& packet) {
  if (packet.pts == AV_NOPTS_VALUE) {
    // Over RTSP the first packet has no timestamp, though all the others do.
    if (!source_.is_live() || !recent_pts_.empty()) packets_are_frames_ = false;
    return true;
  }
  if (!packets_are_frames_ || (packet.flags & AV_PKT_FLAG_DISCARD) != 0) return true;
  recent_pts_.push_back(packet.pts);
  if (recent_pts_.size() > kMaxReordering) recent_pts_.pop_front();
  // Where a camera reorders frames, the decoder releases a wanted one only after the next packets, so all are decoded.
  if (!origin_ || damaged_since_ || (source_.is_live() && decoder_.reorders_frames())) return true;
  const double time = time_of(packet.pts);
  if (time < options_.start - kTimeRounding) return time < 0;
  if (options_.rates.empty() || time >= options_.end - kTimeRounding) return true;
  return std::ranges::any_of(options_.rates, [&](double rate) {
    return std::ranges::none_of(recent_pts_, [&](int64_t other) {
      return other < packet.pts && other >= *origin_ &&
             sampling_slot(time_of(other), rate) == sampling_slot(time, rate);
    });
  });
}

image::Frame FrameStream::place(const AVFrame& frame) {
  const int64_t pts = frame.best_effort_timestamp;
  const bool first = index_ < 0;
  ++index_;
  if ((frame.flags & AV_FRAME_FLAG_INTERLACED) != 0) packets_are_frames_ = false;
  if (pts != AV_NOPTS_VALUE) {
    const double untimed_seconds = first ? 0 : time_ + 1 / source_.frame_rate();
    if (!origin_) origin_ = pts - std::llround(untimed_seconds / av_q2d(source_.stream().time_base));
    index_ += std::distance(unwanted_pts_.begin(), unwanted_pts_.lower_bound(pts));
    unwanted_pts_.erase(unwanted_pts_.begin(), unwanted_pts_.upper_bound(pts));
  }
  if (pts != AV_NOPTS_VALUE && origin_) {
    time_ = first ? 0 : std::max(time_of(pts), time_ + 1e-3);
  } else if (!first) {
    time_ += 1 / source_.frame_rate();
  }
  return {index_, time_, nullptr};
}

bool FrameStream::is_damaged(const AVFrame& frame, double time) {
  if ((frame.flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    if (!damaged_since_ && !source_.is_still()) {
      spdlog::warn("{}: damaged at {:.1f} s; skipping to the next keyframe", source_.name(), time);
    }
    damaged_since_ = damaged_since_.value_or(time);
    return true;
  }
  if (damaged_since_ && (frame.pict_type == AV_PICTURE_TYPE_I || time > *damaged_since_ + kMaxDamageSeconds)) {
    damaged_since_.reset();
  }
  return damaged_since_.has_value();
}

bool FrameStream::is_wanted(double time) {
  if (time < options_.start - kTimeRounding) return false;
  bool wanted = samplers_.empty();
  for (Sampler& sampler : samplers_) wanted = sampler.takes(time) || wanted;
  return wanted;
}

double FrameStream::time_of(int64_t pts) const {
  const AVRational tick = source_.stream().time_base;
  return static_cast<double>(pts - *origin_) * tick.num / tick.den;
}

}  // namespace stillwatch::media
