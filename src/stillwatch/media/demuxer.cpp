#include "stillwatch/media/demuxer.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <limits>
#include <map>
#include <span>
#include <thread>
#include <vector>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/core/system_paths.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/media/inputs.h"

namespace stillwatch::media {
namespace fs = std::filesystem;
namespace {

constexpr double kMaxDelaySeconds = 1;
/// Falling behind twice within this time counts as overload, not as a passing stall.
constexpr double kOverloadSeconds = 15;
constexpr double kLongestFirstStep = 30;
constexpr double kPacketWaitSeconds = 0.003;

/// FFmpeg plays text files as if they were videos of a terminal.
bool is_text(AVCodecID codec) {
  return codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT || codec == AV_CODEC_ID_XBIN ||
         codec == AV_CODEC_ID_IDF;
}

/// Whether it is a HEIC or AVIF picture in tiles, of which each is a stream by itself.
bool is_tiled(const AVFormatContext& format) {
  return std::ranges::contains(std::span(format.stream_groups, format.nb_stream_groups),
                               AV_STREAM_GROUP_PARAMS_TILE_GRID, &AVStreamGroup::type);
}

/// Accented names can look alike and differ in their bytes: macOS stores them decomposed (NFD).
std::string_view hint_on_accents(std::string_view path, std::error_code failure) {
  const bool plain = std::ranges::all_of(path, [](unsigned char c) { return c < 0x80; });
  if (plain || failure != std::errc::no_such_file_or_directory) return "";
  return "; if it is there, copy its name from the folder, since macOS stores accents in another way";
}

}  // namespace

Demuxer::Demuxer(const std::string& input, const ReadOptions& options)
    : name_(redacted(input)),
      cancelled_(options.cancelled),
      timeout_(is_url(input) ? options.timeout : std::numeric_limits<double>::infinity()),
      deadline_(wall_seconds() + timeout_) {
  set_up_ffmpeg();
  take_refused_size();
  if (input.size() > limits::kAddressBytes) {
    throw InputError("{}: it is over the limit of {} bytes", name_, limits::kAddressBytes);
  }
  open(input, options);
  find_video();
  live_ = !still_ && (is_format("v4l2") || (is_url(input) && (duration() == 0 || is_endless_mp4())));
}

int Demuxer::open_address(const std::string& address, const AVInputFormat* demuxer, const Settings& settings) {
  const CertificatePins::Scope checked(pins_.get());
  AVFormatContext* format = avformat_alloc_context();
  format->interrupt_callback.opaque = this;
  format->interrupt_callback.callback = [](void* opaque) { return static_cast<Demuxer*>(opaque)->must_stop() ? 1 : 0; };
  if (demuxer != nullptr) format->flags |= AVFMT_FLAG_NONBLOCK;  // V4L2 never asks the callback while it blocks.
  AVDictionary* dictionary = nullptr;
  av_dict_set(&dictionary, "pattern_type", "none", 0);  // "%d" in a name is no pattern.
  for (const auto& [key, value] : settings) av_dict_set(&dictionary, key.c_str(), value.c_str(), 0);
  const int status = avformat_open_input(&format, address.c_str(), demuxer, &dictionary);
  av_dict_free(&dictionary);
  format_.reset(format);
  return status;
}

int Demuxer::open_url(const Url& url, const ReadOptions& options) {
  const fs::path state = state_folder();
  const fs::path usual = state.empty() ? state : state / "certificates";
  pins_ = std::make_unique<CertificatePins>(url, options.certificates.empty() ? usual : options.certificates);
  // With tls_verify, an FFmpeg that was built without our OpenSSL refuses what the pins would have judged.
  Settings settings = {{"rtsp_transport", options.udp ? "udp" : "tcp"},
                       {"allowed_media_types", "video"},
                       {"analyzeduration", "1000000"},
                       {"fpsprobesize", "0"},
                       {"tls_verify", "1"}};
  take_asked_login();
  const int status = open_address(url.with_secrets(), nullptr, settings);
  std::optional<DigestLogin> login = take_asked_login();
  if (status != AVERROR_HTTP_UNAUTHORIZED || !login || url.credentials().first.empty()) return status;
  if (!url.scheme().starts_with("rtsp")) {
    const std::string target = url.target_with_secrets();
    settings["headers"] = login->header_for(url, "GET", target.starts_with('/') ? target : "/" + target);
    return open_address(url.with_secrets(), nullptr, settings);
  }
  relay_.emplace(url, *pins_);
  settings["rtsp_transport"] = "tcp";
  settings["user_agent"] = relay_->user_agent();
  return open_address(relay_->address(), nullptr, settings);
}

void Demuxer::open(const std::string& input, const ReadOptions& options) {
  int status = 0;
  std::error_code failure;
  if (const std::optional<Url> url = Url::parse(input)) {
    status = open_url(*url, options);
  } else if (const fs::file_status kind = fs::status(input, failure); failure) {
    throw InputError("{}: {}{}", name_, failure.message(), hint_on_accents(input, failure));
  } else if (fs::is_character_file(kind)) {
    status = open_address(input, av_find_input_format("v4l2"), {});
  } else if (fs::is_regular_file(kind) && fs::file_size(input) == 0) {
    throw InputError("{}: the file is empty", name_);
  } else {
    status = open_address("file:" + input, nullptr, {});  // A colon in a name is no protocol.
  }
  if (status < 0) throw InputError("{}: {}", name_, cause_of(status));
  const AVFormatContext* format = format_.get();
  // A raw stream of JPEGs starts just as one JPEG does; only its name tells them apart.
  still_ = (is_format("image2") || is_format("_pipe")) && !extension_of(input).starts_with(".mjp");
  // AVIF and HEIC are MP4 with one frame.
  if (is_format("mp4") && format->nb_streams > 0 && format->streams[0]->nb_frames == 1) still_ = is_still_name(input);
  if (is_tiled(*format)) throw InputError("{}: a picture in tiles is not read; save it as JPEG", name_);
  if (still_ && format->pb != nullptr && std::cmp_greater(avio_size(format->pb), limits::kStillBytes)) {
    throw InputError("{}: it is over the limit of {} MB for an image", name_, limits::kStillBytes >> 20);
  }
}

bool Demuxer::has_unknown_size() const { return format_->pb != nullptr && avio_size(format_->pb) <= 0; }

// FFmpeg gives a fragmented MP4 the duration of the fragments that it has read so far.
bool Demuxer::is_endless_mp4() const {
  if (!is_format("mp4") || !has_unknown_size()) return false;
  const AVDictionaryEntry* brands = av_dict_get(format_->metadata, "compatible_brands", nullptr, 0);
  const auto has_brand = [&](std::string_view brand) { return std::string_view(brands->value).contains(brand); };
  return stream_->nb_frames == 0 ||
         (brands != nullptr && std::ranges::any_of(std::array{"iso5", "iso6", "dash"}, has_brand));
}

void Demuxer::probe() {
  const CertificatePins::Scope checked(pins_.get());
  std::vector<AVDictionary*> settings(format_->nb_streams);
  for (AVDictionary*& one : settings) av_dict_set_int(&one, "max_pixels", most_pixels(), 0);
  deadline_ = wall_seconds() + timeout_;
  const int status = avformat_find_stream_info(format_.get(), settings.data());
  for (AVDictionary*& one : settings) av_dict_free(&one);
  if (status < 0) throw InputError("{}: {}", name_, cause_of(status));
}

void Demuxer::find_video() {
  // Probing decodes a frame, which would double the cost of a still, and MP4 has said all in its header.
  const bool described = still_ || (is_format("mp4") && format_->nb_streams > 0 && format_->streams[0]->nb_frames > 0);
  if (!described) probe();
  const int index = av_find_best_stream(format_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0 || is_text(format_->streams[index]->codecpar->codec_id))
    throw InputError("{}: it holds no video", name_);
  stream_ = format_->streams[index];
  stream_->codecpar->sample_aspect_ratio = av_guess_sample_aspect_ratio(format_.get(), stream_, nullptr);
  for (unsigned i = 0; i < format_->nb_streams; ++i) {
    if (format_->streams[i] != stream_) format_->streams[i]->discard = AVDISCARD_ALL;
  }
}

bool Demuxer::must_stop() const { return (cancelled_ && cancelled_()) || wall_seconds() > deadline_; }

// FFmpeg's image demuxers read as many bytes as the size says.
int Demuxer::read_whole_still(AVPacket& packet) {
  int status = 0;
  while ((status = av_append_packet(format_->pb, &packet, 1 << 16)) > 0) {
    if (std::cmp_greater(packet.size, limits::kStillBytes))
      throw InputError("{}: it is over the limit of {} MB for an image", name_, limits::kStillBytes >> 20);
  }
  packet.stream_index = stream_->index;
  packet.flags = AV_PKT_FLAG_KEY;
  return packet.size > 0 ? 0 : status < 0 ? status : AVERROR_EOF;
}

int Demuxer::read(AVPacket& packet) {
  if (still_ && !is_format("mp4") && has_unknown_size()) return read_whole_still(packet);
  const CertificatePins::Scope checked(pins_.get());
  while (true) {
    const int status = av_read_frame(format_.get(), &packet);
    if (status >= 0 && is_format("v4l2")) {
      // It points into the driver's buffer, which is unmapped when the device closes. A second reference forces a copy.
      const PacketPtr drivers(av_packet_clone(&packet));
      return av_packet_make_writable(&packet);
    }
    if (status != AVERROR(EAGAIN)) return status;
    if (must_stop()) return AVERROR_EXIT;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

PacketPtr Demuxer::next() {
  const double seconds_away = wall_seconds() - returned_at_;
  const int64_t previous_pts = latest_pts_;
  PacketPtr packet(av_packet_alloc());
  deadline_ = wall_seconds() + timeout_;
  do {
    av_packet_unref(packet.get());
    if (const int status = read(*packet); status < 0) {
      end_status_ = wall_seconds() > deadline_ ? AVERROR_EXIT : status;
      return nullptr;
    }
  } while (packet->stream_index != stream_->index || packet->size == 0);
  if (live_ && is_format("jpeg")) {  // These carry no timestamps, and FFmpeg would assume 25 frames a second.
    packet->pts = packet->dts = static_cast<int64_t>(wall_seconds() / av_q2d(stream_->time_base));
    if (last_dts_ != AV_NOPTS_VALUE) packet->pts = packet->dts = std::max(packet->dts, last_dts_);
  }
  make_continuous(*packet);
  if (live_) {
    track_delay(seconds_away, previous_pts);
    update_behind(*packet);
  }
  returned_at_ = wall_seconds();
  return packet;
}

void Demuxer::track_delay(double seconds_away, int64_t previous_pts) {
  if (previous_pts == AV_NOPTS_VALUE) return;
  const double elapsed = wall_seconds() - returned_at_;
  if (is_format("jpeg")) {
    // With no timestamps to go by, a packet that was there as soon as it was asked for has been waiting.
    delay_ = elapsed - seconds_away > kPacketWaitSeconds ? 0 : delay_ + elapsed;
  } else {
    // Time spent mostly in waiting for the camera does not count, so neither a drifting clock nor a slow network looks
    // like overload.
    const double video_seconds = static_cast<double>(latest_pts_ - previous_pts) * av_q2d(stream_->time_base);
    delay_ = std::max(delay_ + (behind_ ? elapsed : std::min(elapsed, 2 * seconds_away)) - video_seconds, 0.0);
    // Delay that skipping frames no longer reduces was not caused by slow decoding, so it is written off.
    seconds_without_gain_ = behind_ && delay_ >= least_delay_ ? seconds_without_gain_ + video_seconds : 0;
    if (seconds_without_gain_ == 0) least_delay_ = delay_;
    if (seconds_without_gain_ > 2 * kMaxDelaySeconds) delay_ = 0;
  }
}

// Resuming between keyframes means decoding every frame since the last one, so an overloaded machine waits for the
// next.
void Demuxer::update_behind(const AVPacket& packet) {
  const bool overloaded = caught_up_at_ && wall_seconds() < *caught_up_at_ + kOverloadSeconds;
  const bool may_go_on = !overloaded || (packet.flags & AV_PKT_FLAG_KEY) != 0;
  if (behind_ && may_go_on && delay_ <= kMaxDelaySeconds / 4) {
    behind_ = false;
    caught_up_at_ = wall_seconds();
  }
  behind_ = behind_ || delay_ > kMaxDelaySeconds;
}

// A camera that sets its clock leaps in time, which would end every track. After a real gap, as much time has passed
// here.
bool Demuxer::leaps_ahead(double step) {
  const double usual = longest_step_ ? 3 * *longest_step_ + kMaxDelaySeconds : kLongestFirstStep;
  if (step > usual + (wall_seconds() - returned_at_)) return true;
  // A stall is soon forgotten, while a camera that sends a frame now and then stays believed.
  longest_step_ = std::max(step, 0.9 * longest_step_.value_or(0));
  return false;
}

void Demuxer::make_continuous(AVPacket& packet) {
  if (packet.dts != AV_NOPTS_VALUE) {
    const double tick = av_q2d(stream_->time_base);
    const double step = last_dts_ == AV_NOPTS_VALUE ? 0 : static_cast<double>(packet.dts + offset_ - last_dts_) * tick;
    if (step < 0 || (live_ && step > 0 && leaps_ahead(step))) {
      const int64_t shown_at = packet.pts == AV_NOPTS_VALUE ? packet.dts : packet.pts;
      offset_ = std::max(latest_pts_, last_dts_) + std::llround(1 / (frame_rate() * tick)) - shown_at;
    }
    packet.dts += offset_;
    last_dts_ = packet.dts;
  }
  if (packet.pts != AV_NOPTS_VALUE) {
    packet.pts += offset_;
    latest_pts_ = std::max(latest_pts_, packet.pts);
  }
}

void Demuxer::check_complete() const {
  if (cancelled_ && cancelled_()) return;
  if (const int entries = avformat_index_get_entries_count(stream_); is_format("mp4") && entries > 0) {
    const AVIndexEntry* last = avformat_index_get_entry(stream_, entries - 1);
    const int64_t size = avio_size(format_->pb);
    if (size > 0 && last->pos + last->size > size) throw InputError("{}: the file is cut short", name_);
  }
  if (end_status_ != AVERROR_EOF) throw InputError("{}: {}", name_, cause_of(end_status_));
}

int64_t Demuxer::most_pixels() const { return still_ ? limits::kStillPixels : limits::kFramePixels; }

double Demuxer::duration() const {
  if (live_) return 0;
  if (stream_->duration > 0) return static_cast<double>(stream_->duration) * av_q2d(stream_->time_base);
  return format_->duration > 0 ? static_cast<double>(format_->duration) / AV_TIME_BASE : 0;
}

double Demuxer::frame_rate() const {
  for (const AVRational rate : {stream_->avg_frame_rate, stream_->r_frame_rate}) {
    if (rate.num > 0 && rate.den > 0 && av_q2d(rate) <= 1000) return av_q2d(rate);
  }
  return 25;
}

std::string Demuxer::cause_of(int status) const {
  if (pins_ && !pins_->refusal().empty()) return pins_->refusal();
  if (wall_seconds() > deadline_) return std::format("no answer for {:.15g} s", timeout_);
  if (status == AVERROR_EXIT) return "interrupted";
  if (status == AVERROR_INVALIDDATA || status == AVERROR_EOF) return "not a video or image, or damaged or cut short";
  return error_text(status);
}

bool Demuxer::is_format(std::string_view name) const { return std::string_view(format_->iformat->name).contains(name); }

}  // namespace stillwatch::media
