#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/config/field.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::media {

struct ReadOptions {
  /// Frames wanted per second: the first at or after each multiple of 1/rate. With none listed, every frame is wanted;
  /// with several, a frame that any of them wants.
  std::vector<double> rates;
  /// Seconds; frames from `start` up to, not including, `end`.
  double start = 0;
  double end = std::numeric_limits<double>::infinity();
  int threads = 1;
  /// One of FFmpeg's hardware decoders, such as "cuda" or "vaapi". Empty decodes on the CPU.
  std::string hwaccel;
  /// RTSP over UDP in place of TCP.
  bool udp = false;
  /// Seconds that a URL may stay silent before that is an error.
  double timeout = 10;
  /// Seconds after a camera's last frame for which it is tried again, before its failure is an error.
  double reconnect = 20;
  /// Makes any input a camera that never ends: a still or a snapshot URL is fetched again for each wanted frame, a
  /// recording loops in real time, and a failure is retried for ever.
  bool endless = false;
  /// Seconds of a camera's frames that may wait while one is being worked on. Beyond that only the newest is kept.
  double backlog = 0.9;
  /// Where the certificates that cameras first showed are remembered. Empty means the user's state folder.
  std::filesystem::path certificates;
  /// Polled while waiting for a camera; true ends the input.
  std::function<bool()> cancelled;

  config::Fields fields();
  void check() const;
};

/// Gives the frames of a video, a still, a camera URL or a V4L2 device, in order. Throws an InputError that names the
/// input and the cause where it cannot be opened, or has no picture in it. A file drops nothing. A camera is read by a
/// LiveFeed, so delay does not grow.
class Reader {
 public:
  explicit Reader(const std::string& input, const ReadOptions& options = {});
  ~Reader();

  /// The next wanted frame, or nothing at the end. A still is one frame, whatever the options.
  std::optional<image::Frame> next();

  bool is_still() const;
  bool is_live() const;
  /// The length in seconds that the file declares, or 0.
  double duration() const;
  /// The frames a second that the file declares, or a guess.
  double frame_rate() const;
  /// Wanted frames of a camera that a newer one replaced before next() was called.
  int64_t dropped() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace stillwatch::media
