#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <string>
#include <string_view>

#include "stillwatch/core/geometry.h"
#include "stillwatch/media/digest_login.h"

namespace stillwatch::media {

template <auto Free>
struct FreeByAddress {
  template <class T>
  void operator()(T* object) const {
    Free(&object);
  }
};

template <auto Free>
struct FreeByValue {
  template <class T>
  void operator()(T* object) const {
    Free(object);
  }
};

using InputPtr = std::unique_ptr<AVFormatContext, FreeByAddress<avformat_close_input>>;
using CodecPtr = std::unique_ptr<AVCodecContext, FreeByAddress<avcodec_free_context>>;
using PacketPtr = std::unique_ptr<AVPacket, FreeByAddress<av_packet_free>>;
using FramePtr = std::unique_ptr<AVFrame, FreeByAddress<av_frame_free>>;
using ParserPtr = std::unique_ptr<AVCodecParserContext, FreeByValue<av_parser_close>>;
using ScalerPtr = std::unique_ptr<SwsContext, FreeByValue<sws_freeContext>>;

/// Registers devices and silences FFmpeg's log, which would print URLs with their passwords. Call before any other use.
void set_up_ffmpeg();

/// The size of the last picture that FFmpeg refused on this thread, if any since the last call. Only its log tells a
/// picture that is too large from a damaged one.
Size take_refused_size();

/// The last login that a camera asked for on this thread and that FFmpeg cannot give. That too shows only in its log.
std::optional<DigestLogin> take_asked_login();

std::string error_text(int status);

/// Returns `status`, or throws "ACTION: FFmpeg's text" if it is an error.
int check(int status, std::string_view action);

}  // namespace stillwatch::media
