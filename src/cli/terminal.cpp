#include "cli/terminal.h"

#include <spdlog/cfg/env.h>
#include <spdlog/sinks/callback_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <format>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <mutex>
#include <print>

#include "cli/command.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/timing.h"

namespace stillwatch::cli {
namespace {

std::atomic<bool> signalled = false;
std::mutex bar_mutex;
bool bar_shown = false;
std::set<std::string> known_flags;

std::string with_flags(std::string_view text) {
  std::string shown;
  for (size_t open = text.find('`'); open != std::string_view::npos; open = text.find('`')) {
    const size_t close = text.find('`', open + 1);
    const std::string flag = flag_of(std::string(text.substr(open + 1, close - open - 1)));
    const bool is_option = close != std::string_view::npos && known_flags.contains(flag);
    shown += text.substr(0, open);
    shown += is_option ? flag : "`";
    text.remove_prefix((is_option ? close : open) + 1);
  }
  return shown += text;
}

void log_line(const spdlog::details::log_msg& message) {
  clear_progress();
  const std::string text = with_flags({message.payload.data(), message.payload.size()});
  std::print(stderr, "stillwatch: {}{}\n", message.level == spdlog::level::warn ? "warning: " : "", text);
}

}  // namespace

bool wants_json(bool json_flag) { return json_flag || isatty(STDOUT_FILENO) == 0; }

bool interrupted() { return signalled; }

void show_progress(std::string_view job, double done, double total) {
  if (interrupted()) throw Error("interrupted");
  static const bool visible = isatty(STDERR_FILENO) != 0;
  static double drawn_at = 0;
  const std::lock_guard lock(bar_mutex);
  if (!visible || wall_seconds() < drawn_at + 0.1) return;
  drawn_at = wall_seconds();
  bar_shown = true;
  const std::string name(job.substr(job.size() - std::min<size_t>(job.size(), 40)));
  if (total <= 0) {
    std::print(stderr, "\033[2K{} {:.0f}\r", name, done);
    return;
  }
  namespace option = indicators::option;
  indicators::ProgressBar bar(option::BarWidth{25}, option::PrefixText{name + " "}, option::ShowPercentage{true},
                              option::Stream{std::cerr});
  bar.set_progress(static_cast<size_t>(std::clamp(100 * done / total, 0.0, 99.0)));  // At 100 it would keep its line.
}

void clear_progress() {
  const std::lock_guard lock(bar_mutex);
  if (std::exchange(bar_shown, false)) std::print(stderr, "\r\033[2K");
}

void print_line(std::string_view line) {
  static const bool shares_terminal = isatty(STDOUT_FILENO) != 0;
  if (shares_terminal) clear_progress();
  if (!(std::cout << line << '\n' << std::flush)) throw Error("cannot write the results: {}", last_system_error());
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += i == 0 ? std::format("{:<{}}", row[i], widths[i]) : std::format("  {:>{}}", row[i], widths[i]);
    }
    print_line(line);
  }
}

void show_options_as(std::set<std::string> flags) { known_flags = std::move(flags); }

void set_up_terminal() {
  spdlog::set_default_logger(spdlog::callback_logger_mt("stillwatch", log_line));
  spdlog::cfg::load_env_levels();
  struct sigaction action{};
  action.sa_handler = [](int) { signalled = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;  // A second signal ends the process at once.
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

}  // namespace stillwatch::cli
