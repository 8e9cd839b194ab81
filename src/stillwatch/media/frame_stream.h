#pragma once

#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "stillwatch/core/sampling.h"
#include "stillwatch/media/decoder.h"
#include "stillwatch/media/level_window.h"
#include "stillwatch/media/packet_queue.h"

namespace stillwatch::media {

/// The wanted frames of one input, numbered and timed as if all had been decoded, for as little decoding as gives them.
class FrameStream {
 public:
  FrameStream(const std::string& input, const ReadOptions& options);

  std::optional<image::Frame> next();
  const Demuxer& source() const { return source_; }
  /// Changes ReadOptions::rates from here on.
  void set_rates(const std::vector<double>& rates);
  /// Whether it stopped at ReadOptions::end.
  bool reached_end() const;
  /// Wanted frames of a camera that were left out because decoding had fallen behind.
  int64_t skipped() const { return skipped_; }

 private:
  FramePtr decode();
  void read_packet();
  bool may_be_wanted(const AVPacket& packet);
  /// Gives the frame its number and time.
  image::Frame place(const AVFrame& frame);
  bool is_damaged(const AVFrame& frame, double time);
  bool is_wanted(double time);
  double time_of(int64_t pts) const;

  ReadOptions options_;
  Demuxer source_;
  Decoder decoder_;
  LevelWindow levels_;
  PacketQueue queue_;
  std::vector<Sampler> samplers_;
  /// Waits for the decoder to be drained of the frames before a gap.
  std::optional<PacketQueue::Entry> after_gap_;
  bool read_all_ = false;
  bool drained_ = false;
  bool ended_ = false;

  /// The timestamp of the first frame.
  std::optional<int64_t> origin_;
  /// Whether each packet is one frame and says when it is shown. Skipping packets depends on that.
  bool packets_are_frames_ = true;
  std::deque<int64_t> recent_pts_;
  /// Timestamps of unwanted packets, which count as frames whether or not they are ever decoded.
  std::multiset<int64_t> unwanted_pts_;
  int64_t index_ = -1;
  double time_ = 0;
  std::optional<double> damaged_since_;
  bool saw_whole_frame_ = false;
  int64_t skipped_ = 0;
};

}  // namespace stillwatch::media
