#include "stillwatch/media/packet_queue.h"

#include <algorithm>
#include <functional>

namespace stillwatch::media {
namespace {

constexpr size_t kMaxHeldBytes = 32 << 20;

}  // namespace

PacketQueue::PacketQueue(const AVStream& stream) {
  if (stream.codecpar->codec_id != AV_CODEC_ID_H264) return;
  parsed_.reset(avcodec_alloc_context3(nullptr));
  avcodec_parameters_to_context(parsed_.get(), stream.codecpar);
  parser_.reset(av_parser_init(AV_CODEC_ID_H264));
  parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
}

bool PacketQueue::is_intra_keyframe(const AVPacket& packet) {
  if ((packet.flags & AV_PKT_FLAG_KEY) == 0) return false;
  if (!parser_) return true;
  // With intra refresh, H.264 marks a frame as key although the picture is complete only many frames later.
  uint8_t* data = nullptr;
  int size = 0;
  av_parser_parse2(parser_.get(), parsed_.get(), &data, &size, packet.data, packet.size, 0, 0, 0);
  return parser_->pict_type == AV_PICTURE_TYPE_I;
}

void PacketQueue::push(PacketPtr packet, bool wanted, bool reordered) {
  if (!keyframe_ && !entries_.empty() && is_intra_keyframe(*packet)) keyframe_ = entries_.size();
  bytes_ += packet->size;
  wanted_ += wanted ? 1 : 0;
  entries_.push_back({std::move(packet), wanted});
  if (!keyframe_) return;
  if (!reordered || entries_.back().packet->pts > entries_[*keyframe_].packet->pts) drop_before_keyframe();
  if (bytes_ > kMaxHeldBytes) keyframe_.reset();
}

void PacketQueue::drop_before_keyframe() {
  const auto key = entries_.begin() + static_cast<std::ptrdiff_t>(*keyframe_);
  keyframe_.reset();
  const auto needs_earlier = [&](const Entry& entry) { return entry.wanted && entry.packet->pts < key->packet->pts; };
  if (std::ranges::any_of(entries_, needs_earlier) || std::any_of(entries_.begin(), key, std::mem_fn(&Entry::wanted)))
    return;
  key->follows_gap = true;
  for (auto entry = entries_.begin(); entry != key; ++entry) bytes_ -= entry->packet->size;
  entries_.erase(entries_.begin(), key);
}

std::optional<PacketQueue::Entry> PacketQueue::pop() {
  if (keyframe_ || (wanted_ == 0 && bytes_ <= kMaxHeldBytes)) return std::nullopt;
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  bytes_ -= entry.packet->size;
  wanted_ -= entry.wanted ? 1 : 0;
  return entry;
}

}  // namespace stillwatch::media
