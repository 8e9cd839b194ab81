#include "stillwatch/media/decoder.h"

#include <format>

extern "C" {
#include <libavutil/hwcontext.h>
}

#include "stillwatch/core/error.h"
#include "stillwatch/media/picture_limits.h"

namespace stillwatch::media {

Decoder::Decoder(const Demuxer& source, const ReadOptions& options) : name_(source.name()) {
  const AVCodecParameters& parameters = *source.stream().codecpar;
  const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
  if (codec == nullptr) throw InputError("{}: no decoder for {}", name_, avcodec_get_name(parameters.codec_id));
  check_picture_size(name_, {parameters.width, parameters.height}, source.most_pixels());
  codec_.reset(avcodec_alloc_context3(codec));
  check(avcodec_parameters_to_context(codec_.get(), &parameters), name_);
  codec_->pkt_timebase = source.stream().time_base;
  codec_->max_pixels = source.most_pixels();
  // Each thread holds a frame back, which a camera would show as delay.
  codec_->thread_count = source.is_still() || source.is_live() ? 1 : std::min(options.threads, 16);
  // Otherwise half a JPEG decodes, with the rest grey.
  if (source.is_still() && codec->id == AV_CODEC_ID_MJPEG) codec_->err_recognition = AV_EF_EXPLODE;
  if (!options.hwaccel.empty() && !source.is_still()) use_hardware(*codec, options.hwaccel);
  if (const int status = avcodec_open2(codec_.get(), codec, nullptr); status < 0) {
    throw InputError("{}: cannot start the decoder: {}", name_, error_text(status));
  }
}

void Decoder::use_hardware(const AVCodec& codec, const std::string& hwaccel) {
  const AVHWDeviceType type = av_hwdevice_find_type_by_name(hwaccel.c_str());
  bool supported = false;
  for (int i = 0; const AVCodecHWConfig* config = avcodec_get_hw_config(&codec, i); ++i) {
    supported = supported || config->device_type == type;
  }
  if (!supported) throw Error("{}: FFmpeg has no {} decoder for {}", name_, hwaccel, codec.name);
  check(av_hwdevice_ctx_create(&codec_->hw_device_ctx, type, nullptr, nullptr, 0),
        std::format("{}: no {} device to decode on", name_, hwaccel));
}

void Decoder::send(const AVPacket& packet, bool wanted) {
  const bool optional = !wanted && reorders_frames();
  codec_->skip_frame = optional ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
  // After a lost reference frame, H.264 and HEVC drop frames silently, then give wrong ones with no error flag. In
  // other codecs a valid packet may give no frame.
  const bool one_frame_a_packet = codec_->codec_id == AV_CODEC_ID_H264 || codec_->codec_id == AV_CODEC_ID_HEVC;
  if (one_frame_a_packet && !optional && packet.pts != AV_NOPTS_VALUE && (packet.flags & AV_PKT_FLAG_DISCARD) == 0) {
    awaited_.insert(packet.pts);
  }
  avcodec_send_packet(codec_.get(), &packet);
}

void Decoder::drain() { avcodec_send_packet(codec_.get(), nullptr); }

FramePtr Decoder::receive() {
  FramePtr frame(av_frame_alloc());
  int status = AVERROR_INVALIDDATA;
  while (status == AVERROR_INVALIDDATA) status = avcodec_receive_frame(codec_.get(), frame.get());
  if (status == AVERROR_EOF) avcodec_flush_buffers(codec_.get());
  if (status < 0) return nullptr;
  const bool may_be_two_packets = (frame->flags & AV_FRAME_FLAG_INTERLACED) != 0;
  const bool follows_loss = !awaited_.empty() && *awaited_.begin() < frame->pts && !may_be_two_packets;
  awaited_.erase(awaited_.begin(), awaited_.upper_bound(frame->pts));
  if ((follows_loss && frame->pict_type != AV_PICTURE_TYPE_I) || frame->decode_error_flags != 0) {
    frame->flags |= AV_FRAME_FLAG_CORRUPT;
  }
  return frame;
}

FramePtr Decoder::download(FramePtr frame) const {
  if (codec_->hw_device_ctx == nullptr) return frame;
  // FFmpeg falls back to the CPU for a profile that the device lacks.
  if (frame->hw_frames_ctx == nullptr) throw Error("{}: the hardware decoder cannot decode this video", name_);
  FramePtr copy(av_frame_alloc());
  check(av_hwframe_transfer_data(copy.get(), frame.get(), 0), name_ + ": cannot fetch a frame from the decoder");
  av_frame_copy_props(copy.get(), frame.get());
  return copy;
}

}  // namespace stillwatch::media
