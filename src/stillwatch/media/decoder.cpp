#include "stillwatch/media/decoder.h"

#include <cerrno>
#include <format>

extern "C" {
#include <libavutil/hwcontext.h>
}

#include "stillwatch/core/error.h"
#include "stillwatch/media/picture_limits.h"

namespace stillwatch::media {
namespace {

/// A decoder of `id` that runs on this kind of device. The usual one may not: AV1's is libdav1d.
const AVCodec* hardware_decoder(const std::string& hwaccel, AVCodecID id) {
  const AVHWDeviceType type = av_hwdevice_find_type_by_name(hwaccel.c_str());
  for (void* place = nullptr; const AVCodec* codec = av_codec_iterate(&place);) {
    if (av_codec_is_decoder(codec) == 0 || codec->id != id) continue;
    for (int i = 0; const AVCodecHWConfig* config = avcodec_get_hw_config(codec, i); ++i) {
      if (config->device_type == type && type != AV_HWDEVICE_TYPE_NONE) return codec;
    }
  }
  return nullptr;
}

/// Whether an HEVC stream says that it has one temporal layer. With more, the higher ones refer to pictures that FFmpeg
/// takes to be unreferenced.
bool has_one_temporal_layer(const AVCodecParameters& parameters) {
  const std::string_view setup(reinterpret_cast<const char*>(parameters.extradata), parameters.extradata_size);
  if (setup.starts_with('\1')) return setup.size() > 21 && (setup[21] >> 3 & 7) == 1;  // hvcC's numTemporalLayers.
  constexpr std::string_view kSequenceParameters("\0\0\1\x42\1", 5);
  const size_t start = setup.find(kSequenceParameters);
  const size_t layers = start + kSequenceParameters.size();  // sps_max_sub_layers_minus1.
  return start != std::string_view::npos && layers < setup.size() && (setup[layers] >> 1 & 7) == 0;
}

/// Calls the decoder. It reports some failed allocations as invalid data, which would then be taken for damage.
template <class Call>
int minding_memory(const Call& call) {
  errno = 0;
  const int status = call();
  if (status == AVERROR(ENOMEM) || (status == AVERROR_INVALIDDATA && errno == ENOMEM)) throw std::bad_alloc();
  return status;
}

}  // namespace

Decoder::Decoder(const Demuxer& source, const ReadOptions& options) : name_(source.name()) {
  const AVCodecParameters& parameters = *source.stream().codecpar;
  const bool on_hardware = !options.hwaccel.empty() && !source.is_still();
  const AVCodec* codec =
      on_hardware ? hardware_decoder(options.hwaccel, parameters.codec_id) : avcodec_find_decoder(parameters.codec_id);
  if (codec == nullptr && on_hardware)
    throw Error("{}: this FFmpeg has no {} decoder for {}; choose another `hwaccel`, or none", name_, options.hwaccel,
                avcodec_get_name(parameters.codec_id));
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
  may_skip_ = codec->id != AV_CODEC_ID_HEVC || has_one_temporal_layer(parameters);
  if (on_hardware) {
    check(av_hwdevice_ctx_create(&codec_->hw_device_ctx, av_hwdevice_find_type_by_name(options.hwaccel.c_str()),
                                 nullptr, nullptr, 0),
          std::format("{}: no {} device to decode on", name_, options.hwaccel));
  }
  if (const int status = avcodec_open2(codec_.get(), codec, nullptr); status < 0) {
    throw InputError("{}: cannot start the decoder: {}", name_, error_text(status));
  }
}

void Decoder::send(const AVPacket& packet, bool wanted) {
  const bool optional = !wanted && may_skip_ && reorders_frames();
  codec_->skip_frame = optional ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
  // After a lost reference frame, H.264 and HEVC drop frames silently, then give wrong ones with no error flag. In
  // other codecs a valid packet may give no frame.
  const bool one_frame_a_packet = codec_->codec_id == AV_CODEC_ID_H264 || codec_->codec_id == AV_CODEC_ID_HEVC;
  if (one_frame_a_packet && !optional && packet.pts != AV_NOPTS_VALUE && (packet.flags & AV_PKT_FLAG_DISCARD) == 0) {
    awaited_.insert(packet.pts);
  }
  minding_memory([&] { return avcodec_send_packet(codec_.get(), &packet); });
}

void Decoder::drain() { avcodec_send_packet(codec_.get(), nullptr); }

FramePtr Decoder::receive() {
  FramePtr frame(av_frame_alloc());
  int status = AVERROR_INVALIDDATA;
  while (status == AVERROR_INVALIDDATA)
    status = minding_memory([&] { return avcodec_receive_frame(codec_.get(), frame.get()); });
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
