#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "stillwatch/core/timing.h"
#include "stillwatch/media/reader.h"

namespace stillwatch::media {

class FrameStream;

/// Follows a camera on a thread of its own, and connects again when it fails. Frames are numbered and timed as one
/// sequence over all connections. Those that wait longer than ReadOptions::backlog give way to newer ones.
class LiveFeed {
 public:
  struct Arrival {
    image::Frame frame;
    double at = 0;  ///< In wall_seconds().
  };
  struct Status {
    /// Why no frames come, without the input's name. Empty before the first attempt has failed, and while they do come.
    std::string problem;
    int64_t dropped = 0;
    int64_t failures = 0;
    StageCost decoding;
    bool ended = false;
  };

  /// Returns at once.
  LiveFeed(std::string input, ReadOptions options);
  /// Goes on with a connection that is open already.
  LiveFeed(std::string input, ReadOptions options, std::unique_ptr<FrameStream> opened);
  ~LiveFeed();

  /// The oldest waiting frame, or nothing if none comes within `seconds`. Throws once the feed has given up.
  std::optional<Arrival> next(double seconds);
  Status status() const;
  /// Scales the rates that frames are wanted at, which also spares decoding where keyframes allow.
  void set_pace(double share) { pace_ = share; }
  /// Asks the thread to end, without waiting for it.
  void close();

 private:
  void run(std::unique_ptr<FrameStream> stream);
  /// Reads one connection to its end. False if the feed ends with it.
  bool follow(FrameStream& stream);
  void deliver(image::Frame frame, const FrameStream& stream);
  /// Waits before the next attempt. False if there is to be none.
  bool recover_from(const std::string& error);
  std::unique_ptr<FrameStream> connect();
  std::vector<double> paced_rates() const;
  bool cancelled() const { return closing_ || (options_.cancelled && options_.cancelled()); }
  void sleep_until(double time);

  const std::string input_;
  const ReadOptions options_;
  std::atomic<bool> closing_ = false;
  std::atomic<double> pace_ = 1;

  // Used only by the thread.
  std::optional<Arrival> last_;
  double picture_deadline_ = 0;
  double connected_at_ = 0;
  double retry_seconds_ = 0;
  int64_t skipped_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Arrival> waiting_;
  Status status_;
  std::optional<std::string> fatal_;
  std::jthread thread_;  // Last, so that it is joined before the rest goes.
};

}  // namespace stillwatch::media
