#include "stillwatch/media/writer.h"

extern "C" {
#include <libavutil/opt.h>
}

#include <cmath>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/core/error.h"
#include "stillwatch/image/picture.h"
#include "stillwatch/media/ffmpeg.h"

namespace stillwatch::media {
namespace {

constexpr int kTicksPerSecond = 90000;

void close_output(AVFormatContext* format) {
  avio_closep(&format->pb);
  avformat_free_context(format);
}

/// Shrunk to what H.264's highest level holds.
Size playable(Size size) {
  constexpr double kMostPixels = 8192 * 4320;
  const double scale =
      std::min({1.0, std::sqrt(kMostPixels / size.area()), 8192.0 / std::max(size.width, size.height)});
  return {std::max(cvRound(size.width * scale), 1), std::max(cvRound(size.height * scale), 1)};
}

}  // namespace

class VideoWriter::State {
 public:
  State(const AtomicFile& file, int threads)
      : action_("cannot write " + file.path().string()), address_("file:" + file.draft().string()), threads_(threads) {}

  void add(const cv::Mat& rgb, double time, double duration) {
    if (!codec_) open(playable(image::size_of(rgb)));
    cv::Mat planes;
    cv::cvtColor(image::resized(rgb, {codec_->width, codec_->height}), planes, cv::COLOR_RGB2YUV_I420);
    const FramePtr frame(av_frame_alloc());
    frame->format = codec_->pix_fmt;
    frame->width = codec_->width;
    frame->height = codec_->height;
    const int area = frame->width * frame->height;
    frame->data[0] = planes.data;
    frame->data[1] = planes.data + area;
    frame->data[2] = planes.data + area + area / 4;
    frame->linesize[0] = frame->width;
    frame->linesize[1] = frame->linesize[2] = frame->width / 2;
    frame->pts = last_pts_ = std::max<int64_t>(std::llround(time * kTicksPerSecond), last_pts_ + 1);
    duration_ = std::llround(duration * kTicksPerSecond);
    encode(frame.get());
  }

  void finish() {
    if (!codec_) throw Error("{}: there are no frames to put in it", action_);
    encode(nullptr);
    check(av_write_trailer(format_.get()), action_);
    check(avio_closep(&format_->pb), action_);
  }

 private:
  void open(Size size) {
    set_up_ffmpeg();
    const AVCodec* encoder = avcodec_find_encoder(AV_CODEC_ID_H264);
    if (encoder == nullptr) throw Error("{}: this FFmpeg has no H.264 encoder", action_);
    codec_.reset(avcodec_alloc_context3(encoder));
    codec_->width = size.width + size.width % 2;
    codec_->height = size.height + size.height % 2;
    codec_->pix_fmt = AV_PIX_FMT_YUV420P;
    codec_->colorspace = AVCOL_SPC_SMPTE170M;  // What OpenCV's conversion uses.
    codec_->color_range = AVCOL_RANGE_MPEG;
    codec_->time_base = {1, kTicksPerSecond};
    codec_->framerate = {25, 1};  // Only picks the level, which the time base would put beyond any player's.
    codec_->max_b_frames = 0;
    codec_->thread_count = threads_;
    codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    av_opt_set(codec_->priv_data, "preset", "veryfast", 0);
    check(avcodec_open2(codec_.get(), encoder, nullptr), action_);

    AVFormatContext* format = nullptr;
    check(avformat_alloc_output_context2(&format, nullptr, "mp4", address_.c_str()), action_);
    format_.reset(format);
    AVStream* stream = avformat_new_stream(format, nullptr);
    stream->time_base = codec_->time_base;
    check(avcodec_parameters_from_context(stream->codecpar, codec_.get()), action_);
    av_opt_set(format->priv_data, "movflags", "+faststart", 0);
    check(avio_open(&format->pb, address_.c_str(), AVIO_FLAG_WRITE), action_);
    check(avformat_write_header(format, nullptr), action_);
  }

  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(codec_.get(), frame), action_);
    const PacketPtr packet(av_packet_alloc());
    while (avcodec_receive_packet(codec_.get(), packet.get()) == 0) {
      packet->duration = duration_;
      av_packet_rescale_ts(packet.get(), codec_->time_base, format_->streams[0]->time_base);
      check(av_interleaved_write_frame(format_.get(), packet.get()), action_);
    }
  }

  std::string action_;
  std::string address_;
  int threads_;
  CodecPtr codec_;
  std::unique_ptr<AVFormatContext, FreeByValue<close_output>> format_;
  int64_t last_pts_ = -1;
  int64_t duration_ = 0;
};

VideoWriter::VideoWriter(const AtomicFile& file, int threads) : state_(std::make_unique<State>(file, threads)) {}
VideoWriter::~VideoWriter() = default;
void VideoWriter::add(const cv::Mat& rgb, double time, double duration) { state_->add(rgb, time, duration); }
void VideoWriter::finish() { state_->finish(); }

std::string encode_image(const cv::Mat& rgb, const std::string& extension, int jpeg_quality) {
  // OpenCV sets its codecs up on first use, behind a guard that ThreadSanitizer cannot see. It sees this one.
  [[maybe_unused]] static const bool set_up = cv::haveImageWriter(".jpg");
  // OpenCV would log lines of its own.
  const int most = extension == ".webp" ? 16383 : 65500;
  if ((extension == ".webp" || extension.starts_with(".jp")) && std::max(rgb.cols, rgb.rows) > most) {
    throw Error("a {} image has at most {} pixels a side, not {}x{}; use .png", extension, most, rgb.cols, rgb.rows);
  }
  cv::Mat bgr;
  cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
  std::vector<uint8_t> bytes;
  const auto settings =
      extension.starts_with(".jp") ? std::vector<int>{cv::IMWRITE_JPEG_QUALITY, jpeg_quality} : std::vector<int>();
  if (!cv::imencode(extension, bgr, bytes, settings)) throw Error("cannot encode a {} image", extension);
  return {bytes.begin(), bytes.end()};
}

}  // namespace stillwatch::media
