#include "cli/completions.h"

#include <CLI/CLI.hpp>

namespace stillwatch::cli {
namespace {

/// The words of Option::one_of, which the help shows as {a,b}.
std::vector<Completion> choices_of(const CLI::Option* option, const std::string& prefix = {}) {
  const std::string type = option == nullptr ? "" : option->get_type_name();
  const size_t open = type.find('{');
  std::vector<Completion> choices;
  if (open == std::string::npos) return choices;
  std::istringstream words(type.substr(open + 1, type.find('}') - open - 1));
  for (std::string word; std::getline(words, word, ',');) choices.push_back({prefix + word, ""});
  return choices;
}

std::vector<Completion> all_at(const CLI::App& command, const std::string& before, const std::string& word) {
  const CLI::Option* waiting = before.starts_with("--") ? command.get_option_no_throw(before) : nullptr;
  if (waiting != nullptr && waiting->get_items_expected_min() > 0) return choices_of(waiting);
  if (const size_t equals = word.find('='); equals != std::string::npos) {
    return choices_of(command.get_option_no_throw(word.substr(0, equals)), word.substr(0, equals + 1));
  }
  std::vector<Completion> found;
  for (const CLI::Option* option : command.get_options()) {
    if (word.starts_with('-')) {
      for (const std::string& name : option->get_lnames()) found.push_back({"--" + name, option->get_description()});
    } else if (option->get_positional() && found.empty()) {
      found = choices_of(option);
    }
  }
  for (const CLI::App* next : command.get_subcommands(nullptr)) {
    found.push_back({next->get_name(), next->get_description()});
  }
  return found;
}

}  // namespace

std::vector<Completion> completions_of(const CLI::App& program, std::vector<std::string> typed) {
  if (typed.empty()) return {};
  const std::string word = typed.back();
  typed.pop_back();
  const CLI::App* command = &program;
  for (const std::string& earlier : typed) {
    if (const CLI::App* next = command->get_subcommand_no_throw(earlier)) command = next;
  }
  std::vector<Completion> found = all_at(*command, typed.empty() ? "" : typed.back(), word);
  std::erase_if(found, [&](const Completion& completion) { return !completion.word.starts_with(word); });
  return found;
}

}  // namespace stillwatch::cli
