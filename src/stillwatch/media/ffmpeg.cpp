#include "stillwatch/media/ffmpeg.h"

extern "C" {
#include <libavdevice/avdevice.h>
}

#include <array>
#include <mutex>

#include "stillwatch/core/error.h"

namespace stillwatch::media {

void set_up_ffmpeg() {
  static std::once_flag once;
  std::call_once(once, [] {
    av_log_set_level(AV_LOG_QUIET);
    avdevice_register_all();
    avformat_network_init();
  });
}

std::string error_text(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

int check(int status, std::string_view action) {
  if (status < 0) throw Error("{}: {}", action, error_text(status));
  return status;
}

}  // namespace stillwatch::media
