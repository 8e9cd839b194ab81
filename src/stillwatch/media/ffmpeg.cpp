#include "stillwatch/media/ffmpeg.h"

extern "C" {
#include <libavdevice/avdevice.h>
}

#include <algorithm>
#include <array>
#include <climits>
#include <mutex>
#include <utility>

#include "stillwatch/core/error.h"

namespace stillwatch::media {

namespace {

thread_local Size refused_size;
thread_local std::optional<DigestLogin> asked_login;

void on_log(void* /*context*/, int /*level*/, const char* format, va_list values) {
  if (const std::string_view text(format); text == "line='%s'\n" || text == "header='%s'\n") {
    if (std::optional<DigestLogin> login = DigestLogin::asked_by(va_arg(values, const char*)))
      asked_login = std::move(login);
  }
  if (!std::string_view(format).starts_with("Picture size %ux%u ")) return;
  for (int* side : {&refused_size.width, &refused_size.height}) {
    *side = static_cast<int>(std::min<unsigned>(va_arg(values, unsigned), INT_MAX));
  }
}

}  // namespace

Size take_refused_size() { return std::exchange(refused_size, {}); }

std::optional<DigestLogin> take_asked_login() { return std::exchange(asked_login, {}); }

void set_up_ffmpeg() {
  static std::once_flag once;
  std::call_once(once, [] {
    av_log_set_level(AV_LOG_QUIET);
    av_log_set_callback(on_log);
    avdevice_register_all();
    avformat_network_init();
  });
}

std::string error_text(int status) {
  if (status == AVERROR(ENOMEM)) return "out of memory";
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

int check(int status, std::string_view action) {
  if (status < 0) throw Error("{}: {}", action, error_text(status));
  return status;
}

}  // namespace stillwatch::media
