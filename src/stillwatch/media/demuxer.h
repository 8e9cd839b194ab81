#pragma once

#include <functional>
#include <map>
#include <string>

#include "stillwatch/media/ffmpeg.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/media/rtsp_relay.h"

namespace stillwatch::media {

/// Opens an input and gives the packets of its video stream, with timestamps that never step back and, from a camera,
/// never leap ahead.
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
  using Settings = std::map<std::string, std::string>;

  void open(const std::string& input, const ReadOptions& options);
  /// Returns FFmpeg's status.
  int open_address(const std::string& address, const AVInputFormat* demuxer, const Settings& settings);
  int open_url(const Url& url, const ReadOptions& options);
  bool has_unknown_size() const;
  bool is_endless_mp4() const;
  int read_whole_still(AVPacket& packet);
  void probe();
  void find_video();
  int read(AVPacket& packet);
  bool must_stop() const;
  void track_delay(double seconds_away, int64_t previous_pts);
  void update_behind(const AVPacket& packet);
  bool leaps_ahead(double step);
  void make_continuous(AVPacket& packet);
  std::string cause_of(int status) const;
  bool is_format(std::string_view name) const;

  std::string name_;
  std::function<bool()> cancelled_;
  double timeout_;
  double deadline_;
  std::unique_ptr<CertificatePins> pins_;
  std::optional<RtspRelay> relay_;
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
  std::optional<double> longest_step_;
  int64_t offset_ = 0;
  int64_t last_dts_ = AV_NOPTS_VALUE;
  int64_t latest_pts_ = AV_NOPTS_VALUE;
};

}  // namespace stillwatch::media
