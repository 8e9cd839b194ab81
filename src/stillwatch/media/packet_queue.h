#pragma once

#include <deque>
#include <optional>

#include "stillwatch/media/demuxer.h"

namespace stillwatch::media {

/// Holds packets back until a wanted frame needs them, and drops them if a keyframe comes first. The wanted frames come
/// out exactly as they would from decoding everything.
class PacketQueue {
 public:
  struct Entry {
    PacketPtr packet;
    bool wanted = false;
    bool follows_gap = false;  ///< Packets before this keyframe were dropped.
  };

  explicit PacketQueue(const AVStream& stream);

  /// `reordered` says that frames may be shown in another order than their packets come.
  void push(PacketPtr packet, bool wanted, bool reordered);
  /// The next packet that must be decoded, if there is one yet.
  std::optional<Entry> pop();
  /// Says that no more packets will come.
  void close() { keyframe_.reset(); }

 private:
  bool is_intra_keyframe(const AVPacket& packet);
  void drop_before_keyframe();

  std::deque<Entry> entries_;
  size_t bytes_ = 0;
  int wanted_ = 0;
  /// Where a keyframe is, while frames that are shown before it may still follow it.
  std::optional<size_t> keyframe_;
  CodecPtr parsed_;
  ParserPtr parser_;
};

}  // namespace stillwatch::media
