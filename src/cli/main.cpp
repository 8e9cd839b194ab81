#include <malloc.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <cstring>
#include <filesystem>
#include <format>
#include <opencv2/core/utility.hpp>
#include <print>
#include <ranges>
#include <set>
#include <span>

#include "cli/command.h"
#include "cli/completions.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/media/url.h"

namespace stillwatch::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

/// The command that the last word of `path` is added to.
CLI::App& parent_of(CLI::App& program, const std::string& path) {
  static const std::map<std::string, std::string> summaries = {{"bench", "Measure time and energy on this machine"},
                                                               {"eval", "Measure accuracy on labelled data"},
                                                               {"models", "List, download and export the networks"}};
  const size_t space = path.find(' ');
  if (space == std::string::npos) return program;
  const std::string word = path.substr(0, space);
  if (CLI::App* existing = program.get_subcommand_no_throw(word)) return *existing;
  return *program.add_subcommand(word, summaries.at(word))->require_subcommand(1);
}

/// The arguments, last first, as CLI11 takes them. It would read a file's name such as [gate] as a list, unless every
/// character is doubled.
std::vector<std::string> words_to_parse(const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  for (const std::string& typed : arguments | std::views::reverse) {
    std::error_code unknown;
    const bool bracketed = typed.starts_with('[') && typed.ends_with(']') && std::filesystem::exists(typed, unknown);
    std::string& word = words.emplace_back();
    for (const char c : typed) word.append(bracketed ? 2 : 1, c);
  }
  return words;
}

std::string value_in(std::string_view argument) {
  return std::string(argument.starts_with("--") ? argument.substr(argument.find('=') + 1) : argument);
}

/// Every user of the machine can read a process's arguments, so the secrets in them are written over.
void hide_secrets(std::span<char*> arguments) {
  for (char* argument : arguments) {
    const std::string typed = value_in(argument);
    std::string shown = media::redacted(typed);
    if (shown == typed) continue;
    shown.resize(typed.size(), '\0');
    std::ranges::copy(shown, argument + std::strlen(argument) - typed.size());
  }
}

/// Redacts the arguments in an error message, which may quote a misplaced camera URL as a file's name or as an extra
/// argument.
std::string without_passwords(std::string message, const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const std::string typed = value_in(argument);
    const std::string shown = media::redacted(typed);
    if (shown == typed) continue;
    for (size_t at = message.find(typed); at != std::string::npos; at = message.find(typed, at + shown.size())) {
      message.replace(at, typed.size(), shown);
    }
  }
  return message;
}

void tune_libraries() {
  cv::setNumThreads(0);  // Our own pool spends the cores that --threads allows.
  // Images come and go at every frame. Without these, each one is fresh pages from the kernel.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

int run(const std::vector<std::string>& words) {
  CLI::App program("Finds objects and scene states in video from fixed cameras.", "stillwatch");
  program.set_version_flag("--version", "stillwatch " STILLWATCH_VERSION);
  program.require_subcommand(0, 1);
  std::shared_ptr<Command> chosen;
  for (const auto& [path, entry] : commands()) {
    CLI::App* app = parent_of(program, path).add_subcommand(path.substr(path.find(' ') + 1), entry.summary);
    const std::shared_ptr<Command> command = entry.make();
    Arguments arguments(*app);
    command->declare(arguments);
    app->callback([&chosen, command, app, fields = arguments.fields()] {
      chosen = command;
      std::set<std::string> flags;
      for (const CLI::Option* option : app->get_options()) flags.insert(option->get_name());
      show_options_as(std::move(flags));
      config::check_fields(fields);
    });
  }
  if (!words.empty() && words[0] == kCompleteWord) {
    for (const Completion& completion : completions_of(program, {words.begin() + 1, words.end()})) {
      print_line(std::format("{}\t{}", completion.word, completion.help));
    }
    return 0;
  }
  try {
    program.parse(words_to_parse(words));
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError("{} (see --help)", error.what());
  }
  if (!chosen) {
    std::print(stderr, "{}", program.help());
    return kBadUsage;
  }
  tune_libraries();
  chosen->run();
  clear_progress();
  return 0;
}

}  // namespace
}  // namespace stillwatch::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if standard error itself fails
  using namespace stillwatch;
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    cli::hide_secrets({argv + 1, argv + argc});
    cli::set_up_terminal();
    return cli::run(words);
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory");
    return cli::kFailed;
  } catch (const std::exception& error) {
    spdlog::error("{}", cli::without_passwords(error.what(), words));
    return dynamic_cast<const UsageError*>(&error) != nullptr ? cli::kBadUsage : cli::kFailed;
  }
}
