#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace stillwatch::cli {

/// The scripts of packaging/completion run the program with this word and then those that have been typed.
inline constexpr std::string_view kCompleteWord = "__complete";

struct Completion {
  std::string word;
  std::string help;
};

/// The commands, options or choices that the last of the typed words may be the start of. Nothing where a file or a
/// free value is due.
std::vector<Completion> completions_of(const CLI::App& program, std::vector<std::string> typed);

}  // namespace stillwatch::cli
