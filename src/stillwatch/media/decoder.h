#pragma once

#include <set>
#include <string>

#include "stillwatch/media/demuxer.h"

namespace stillwatch::media {

/// Turns the packets of one stream into frames. A packet that does not decode is noted, not an error.
class Decoder {
 public:
  Decoder(const Demuxer& source, const ReadOptions& options);

  /// Call only when receive() has nothing more. Unless `wanted`, the packet is decoded only if others depend on it.
  void send(const AVPacket& packet, bool wanted);
  /// Makes receive() give all the frames that are held back; then the decoder expects a keyframe.
  void drain();
  /// Null when another packet is needed. Damage is marked with AV_FRAME_FLAG_CORRUPT.
  FramePtr receive();
  /// The frame in main memory, where a hardware decoder made it.
  FramePtr download(FramePtr frame) const;

  bool reorders_frames() const { return codec_->has_b_frames > 0; }

 private:
  std::string name_;
  CodecPtr codec_;
  bool may_skip_ = true;
  /// Timestamps of the packets that must each give a frame.
  std::multiset<int64_t> awaited_;
};

}  // namespace stillwatch::media
