#include "stillwatch/media/decoded_picture.h"

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

#include <cstring>
#include <opencv2/core.hpp>
#include <tuple>

#include "stillwatch/core/error.h"

namespace stillwatch::media {
namespace {

/// From stored to displayed: transpose, then mirror.
struct Orientation {
  bool transposed = false;
  bool mirror_x = false;
  bool mirror_y = false;
};

Orientation orientation_of(const AVFrame& frame) {
  const AVFrameSideData* side = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (side == nullptr) return {};
  std::array<int32_t, 9> matrix{};
  std::memcpy(matrix.data(), side->data, sizeof matrix);
  if (std::llabs(matrix[1]) > std::llabs(matrix[0])) return {true, matrix[3] < 0, matrix[1] < 0};
  return {false, matrix[0] < 0, matrix[4] < 0};
}

bool has_full_range(const AVFrame& frame, const AVPixFmtDescriptor& layout) {
  return frame.color_range == AVCOL_RANGE_JPEG || layout.nb_components <= 2 ||
         std::string_view(layout.name).starts_with("yuvj");
}

/// The scaler blends an alpha channel with black, but not a palette's.
std::array<uint32_t, AVPALETTE_COUNT> palette_on_black(const AVFrame& frame) {
  std::array<uint32_t, AVPALETTE_COUNT> palette{};
  std::memcpy(palette.data(), frame.data[1], sizeof palette);
  for (uint32_t& argb : palette) {
    const auto blended = [&](int shift) { return (argb >> shift & 0xFF) * (argb >> 24) / 255 << shift; };
    argb = 0xFF000000 | blended(16) | blended(8) | blended(0);
  }
  return palette;
}

/// Converts all of `frame`. Setting a scaler up costs as much as a small conversion, so each thread keeps its last.
cv::Mat convert(const AVFrame& frame, Size size, AVPixelFormat format) {
  const bool full_range = has_full_range(frame, *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format)));
  const std::tuple job(frame.width, frame.height, frame.format, frame.colorspace, full_range, size, format);
  thread_local std::remove_const_t<decltype(job)> last_job;
  thread_local ScalerPtr scaler;
  if (!scaler || job != last_job) {
    // SWS_AREA also for enlarging: it keeps edges sharp, and detectors find more than after a smooth filter.
    ScalerPtr made(sws_alloc_context());
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, int>>{
             {"srcw", frame.width},
             {"srch", frame.height},
             {"src_format", frame.format},
             {"src_range", full_range},
             {"dstw", size.width},
             {"dsth", size.height},
             {"dst_format", format},
             {"dst_range", 1},
             {"sws_flags", SWS_AREA | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT}}) {
      av_opt_set_int(made.get(), name, value, 0);
    }
    av_opt_set(made.get(), "alphablend", "uniform_color", 0);
    check(sws_init_context(made.get(), nullptr, nullptr), "cannot convert a frame");
    const int* matrix = sws_getCoefficients(frame.colorspace);
    sws_setColorspaceDetails(made.get(), matrix, full_range ? 1 : 0, matrix, 1, 0, 1 << 16, 1 << 16);
    scaler = std::move(made);
    last_job = job;
  }
  // The spare bytes take what vector stores write past the last pixel.
  const int channels = format == AV_PIX_FMT_RGB24 ? 3 : 1;
  const cv::Mat buffer(1, size.area() + 64, CV_8UC(channels));
  cv::Mat pixels = buffer.colRange(0, size.area()).reshape(channels, size.height);
  const std::array<uint8_t*, 4> planes = {pixels.data};
  const std::array<int, 4> strides = {static_cast<int>(pixels.step)};
  std::array<const uint8_t*, 4> source = {frame.data[0], frame.data[1], frame.data[2], frame.data[3]};
  std::array<uint32_t, AVPALETTE_COUNT> palette{};
  if (frame.format == AV_PIX_FMT_PAL8) {
    palette = palette_on_black(frame);
    source[1] = reinterpret_cast<const uint8_t*>(palette.data());
  }
  check(sws_scale(scaler.get(), source.data(), frame.linesize, 0, frame.height, planes.data(), strides.data()),
        "cannot convert a frame");
  pixels.datalimit = pixels.dataend = pixels.data + pixels.total() * channels;  // Hides the spare bytes.
  return pixels;
}

class DecodedPicture final : public image::Picture {
 public:
  explicit DecodedPicture(FramePtr frame) : frame_(std::move(frame)), orientation_(orientation_of(*frame_)) {
    const double shape = frame_->sample_aspect_ratio.num > 0 ? av_q2d(frame_->sample_aspect_ratio) : 1;
    size_ = turned({std::max(cvRound(frame_->width * std::clamp(shape, 0.25, 4.0)), 1), frame_->height});
  }

  Size size() const override { return size_; }

  cv::Mat rgb_part(const cv::Rect& region, Size size) const override {
    const cv::Rect stored = stored_part(region);
    if (can_crop_at(stored.tl())) return upright(stored_rgb(stored, turned(size)));
    const cv::Rect from_corner({0, 0}, stored.br());
    const cv::Mat pixels = stored_rgb(from_corner, {from_corner.width, from_corner.height});
    return upright(image::resized(pixels(stored), turned(size)).clone());
  }

  cv::Mat grey(Size size) const override {
    if (!has_plain_planes()) return upright(convert(*frame_, turned(size), AV_PIX_FMT_GRAY8));
    const double gain = has_full_range(*frame_, layout()) ? 1 : 255.0 / 219;
    return plane(0, size, gain, gain == 1 ? 0 : -16 * gain);
  }

  std::array<cv::Mat, 2> chroma(Size size) const override {
    if (!has_plain_planes()) return Picture::chroma(size);
    const double gain = has_full_range(*frame_, layout()) ? 1 : 255.0 / 224;
    return {plane(1, size, gain, 128 * (1 - gain)), plane(2, size, gain, 128 * (1 - gain))};
  }

 private:
  const AVPixFmtDescriptor& layout() const { return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame_->format)); }

  /// FFmpeg crops by moving pointers. That cannot part pixels that share a byte, and would swap the colours of those
  /// that are packed in pairs, as a webcam's are.
  bool can_crop_at(cv::Point corner) const {
    if ((layout().flags & (AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER)) != 0) return corner == cv::Point();
    return (layout().flags & AV_PIX_FMT_FLAG_PLANAR) != 0 || corner.x % (1 << layout().log2_chroma_w) == 0;
  }

  cv::Mat stored_rgb(const cv::Rect& stored, Size size) const {
    const FramePtr part(av_frame_clone(frame_.get()));
    part->crop_left = stored.x;
    part->crop_top = stored.y;
    part->crop_right = frame_->width - stored.br().x;
    part->crop_bottom = frame_->height - stored.br().y;
    check(av_frame_apply_cropping(part.get(), AV_FRAME_CROP_UNALIGNED), "cannot crop a frame");
    return convert(*part, size, AV_PIX_FMT_RGB24);
  }

  /// Whether it is 8-bit Y, Cb and Cr, each apart, as nearly all cameras' frames are. They need no scaler.
  bool has_plain_planes() const {
    return layout().flags == AV_PIX_FMT_FLAG_PLANAR && layout().comp[0].depth == 8 && layout().comp[2].plane == 2 &&
           frame_->linesize[0] > 0;
  }

  cv::Mat plane(int index, Size size, double gain, double offset) const {
    const cv::Mat stored(AV_CEIL_RSHIFT(frame_->height, index == 0 ? 0 : layout().log2_chroma_h),
                         AV_CEIL_RSHIFT(frame_->width, index == 0 ? 0 : layout().log2_chroma_w), CV_8UC1,
                         frame_->data[index], frame_->linesize[index]);
    cv::Mat pixels;
    image::resized(stored, turned(size)).convertTo(pixels, CV_8U, gain, offset);
    return upright(pixels);
  }

  Size turned(Size size) const { return orientation_.transposed ? Size{size.height, size.width} : size; }

  cv::Rect stored_part(cv::Rect region) const {
    if (orientation_.mirror_x) region.x = size_.width - region.br().x;
    if (orientation_.mirror_y) region.y = size_.height - region.br().y;
    if (orientation_.transposed) region = {region.y, region.x, region.height, region.width};
    const int64_t shown_width = turned(size_).width;
    const int left = static_cast<int>(region.x * int64_t{frame_->width} / shown_width);
    const int right = static_cast<int>(region.br().x * int64_t{frame_->width} / shown_width);
    return {left, region.y, std::max(right - left, 1), region.height};
  }

  cv::Mat upright(cv::Mat pixels) const {
    if (orientation_.transposed) pixels = pixels.t();
    if (orientation_.mirror_x) cv::flip(pixels, pixels, 1);
    if (orientation_.mirror_y) cv::flip(pixels, pixels, 0);
    return pixels;
  }

  FramePtr frame_;
  Orientation orientation_;
  Size size_;
};

}  // namespace

std::shared_ptr<const image::Picture> picture_of(FramePtr frame) {
  return std::make_shared<DecodedPicture>(std::move(frame));
}

}  // namespace stillwatch::media
