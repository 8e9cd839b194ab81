#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <optional>

#include "cli/terminal.h"
#include "stillwatch/core/thread_pool.h"

namespace stillwatch::cli {

std::map<std::string, CommandEntry>& commands() {
  static std::map<std::string, CommandEntry> entries;
  return entries;
}

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::one_of(const std::vector<std::string>& values) {
  option_->check(CLI::IsMember(values));
  return *this;
}

Option& Option::group(const std::string& heading) {
  option_->group(heading);
  return *this;
}

Option& Option::comma_separated() {
  option_->delimiter(',');
  return repeatable();
}

Option& Option::repeatable() {
  option_->allow_extra_args(false);
  return *this;
}

template <class T>
Option Arguments::add(const std::string& name, T& value, const std::string& help) {
  CLI::Option* option = app_.add_option(name, value, help);
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) option->capture_default_str();
  return Option(option);
}

Option Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  return Option(app_.add_flag(name, value, help));
}

Option Arguments::choose(const std::string& name, const std::map<std::string, std::function<void()>>& setters,
                         const std::string& current, const std::string& help) {
  std::vector<std::string> words;
  words.reserve(setters.size());
  for (const auto& [word, setter] : setters) words.push_back(word);
  const auto set = [setters](const std::string& word) { setters.at(word)(); };
  return Option(app_.add_option_function<std::string>(name, set, help)->default_str(current)).one_of(words);
}

void Arguments::threads(int& value) {
  value = available_cores();
  app_.add_option("--threads", value, "Cores that the whole process keeps to")
      ->capture_default_str()
      ->check(CLI::Range(1, 1024));
}

void Arguments::json(bool& value) { flag("--json", value, "Print JSON, also to a terminal"); }

void Arguments::runtime(nets::RuntimeOptions& options) {
  using enum nets::Precision;
  using enum nets::Device;
  choice("--precision", options.precision, {{"auto", automatic}, {"fp32", fp32}, {"fp16", fp16}, {"int8", int8}},
         "The networks' number format; auto is the fastest that keeps accuracy on the device");
  choice("--device", options.device, {{"cpu", cpu}, {"cuda", cuda}, {"tensorrt", tensorrt}, {"dla", dla}},
         "Where the networks run");
  add("--models", options.models_folder, "Folder of downloaded models [$STILLWATCH_MODELS, or the user's cache]");
  threads(options.threads);
  options.progress = show_progress;
}

std::function<GivenOptions()> Arguments::given() const {
  return [&app = app_] {
    GivenOptions given;
    for (const CLI::Option* option : app.parse_order()) {
      const bool usual = option->results() == std::vector{option->get_default_str()};
      if (option->nonpositional() && !usual) given[option->get_name()] = option->results();
    }
    return given;
  };
}

template Option Arguments::add(const std::string&, int&, const std::string&);
template Option Arguments::add(const std::string&, float&, const std::string&);
template Option Arguments::add(const std::string&, double&, const std::string&);
template Option Arguments::add(const std::string&, std::string&, const std::string&);
template Option Arguments::add(const std::string&, std::filesystem::path&, const std::string&);
template Option Arguments::add(const std::string&, std::optional<int>&, const std::string&);
template Option Arguments::add(const std::string&, std::optional<float>&, const std::string&);
template Option Arguments::add(const std::string&, std::optional<double>&, const std::string&);
template Option Arguments::add(const std::string&, std::vector<float>&, const std::string&);
template Option Arguments::add(const std::string&, std::vector<std::string>&, const std::string&);

}  // namespace stillwatch::cli
