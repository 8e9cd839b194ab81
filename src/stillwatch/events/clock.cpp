#include "stillwatch/events/clock.h"

#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <regex>

namespace stillwatch::events {

double clock_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::optional<double> parse_clock(const std::string& text) {
  static const std::regex pattern(
      R"((\d{4})-(\d\d)-(\d\d)(?:[T ]([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d{1,9})?))? ?(Z|([+-])(\d\d):?(\d\d)?)?)?)");
  std::smatch parts;
  if (!std::regex_match(text, parts, pattern)) return std::nullopt;
  const auto number = [&](int i) { return parts[i].matched ? std::stoi(parts[i]) : 0; };
  if (!(std::chrono::year(number(1)) / number(2) / number(3)).ok()) return std::nullopt;
  tm fields{.tm_min = number(5),
            .tm_hour = number(4),
            .tm_mday = number(3),
            .tm_mon = number(2) - 1,
            .tm_year = number(1) - 1900,
            .tm_isdst = -1};
  const int offset = (parts[8] == "-" ? -60 : 60) * (60 * number(9) + number(10));
  const time_t minute = parts[7].matched ? timegm(&fields) - offset : mktime(&fields);
  return static_cast<double>(minute) + (parts[6].matched ? std::stod(parts[6]) : 0);
}

// Local time uses localtime_r and mktime, because libstdc++'s current_zone() ignores TZ.
std::string local_text(double time) {
  const auto seconds = static_cast<time_t>(std::floor(time));
  tm local{};
  localtime_r(&seconds, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M:%S", &local)};
}

}  // namespace stillwatch::events
