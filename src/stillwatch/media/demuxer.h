#pragma once

#include <functional>
#include <string>

#include "stillwatch/media/ffmpeg.h"
#include "stillwatch/media/reader.h"

namespace stillwatch::media {

/// Opens an input and gives the packets of its video stream, with timestamps that never step back.
class Demuxer {
 public:
  Demuxer(const std::string& input, const ReadOptions& options);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  /// Null at the end.
  PacketPtr next();
  /// Throws if the input ended before it should have.
  void check_complete() const;

  const AVStream& stream() const { return *stream_; }
  /// The input as errors show it.
  const std::string& name() const { return name_; }
  bool is_still() const { return still_; }
  bool is_live() const { return live_; }
  /// Whether a camera's packets are being taken more slowly than it sends them, so that they pile up on the way.
  bool is_behind() const { return behind_; }
  /// The limit on its pictures.
  int64_t most_pixels() const;
  double duration() const;
  double frame_rate() const;

 private:
  void open(const std::string& input, const ReadOptions& options);
  void probe();
  void find_video();
  int read(AVPacket& packet);
  bool must_stop() const;
  void track_delay(double seconds_away, int64_t previous_pts);
  void update_behind(const AVPacket& packet);
  void make_continuous(AVPacket& packet);
  std::string cause_of(int status) const;
  bool is_format(std::string_view name) const;

  std::string name_;
  std::function<bool()> cancelled_;
  double timeout_;
  double deadline_;
  InputPtr format_;
  AVStream* stream_ = nullptr;
  bool still_ = false;
  bool live_ = false;
  double returned_at_ = 0;
  double delay_ = 0;
  double least_delay_ = 0;
  double seconds_without_gain_ = 0;
  std::optional<double> caught_up_at_;
  bool behind_ = false;
  int end_status_ = AVERROR_EOF;
  int64_t offset_ = 0;
  int64_t last_dts_ = AV_NOPTS_VALUE;
  int64_t latest_pts_ = AV_NOPTS_VALUE;
};

}  // namespace stillwatch::media
