#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <sstream>

#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/thread_pool.h"

namespace stillwatch::cli {
namespace {

Region parse_region(const std::string& flag, std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  const std::vector<float> numbers(std::istream_iterator<float>(words), {});
  require(words.eof(), "{} takes numbers with commas between, such as 0,0,0.5,0.1", flag);
  return Region::from_numbers(numbers);
}

/// `value` is a bool, or an optional one.
template <class T>
void add_switch(CLI::App& app, const config::Field& field, T& value) {
  const std::string on_flag = flag_of(field.name);
  const std::string off_flag = flag_of("no_" + field.name);
  const auto add = [&](const std::string& flag, bool meaning, const std::string& help) {
    const auto set = [&value, meaning](bool said) { value = said == meaning; };
    return app.add_flag_function(flag, [set](int64_t count) { set(count > 0); }, help);
  };
  const bool is_on = std::optional<bool>(value).value_or(false);
  CLI::Option* first = add(is_on ? off_flag : on_flag, !is_on, field.help);
  if (!field.group.empty()) first->group(field.group);
  if (field.scope == config::Scope::none) return;
  // The flag for the default is needed too, to override a configuration file.
  add(is_on ? on_flag : off_flag, is_on, "The opposite")->excludes(first)->group(first->get_group());
}

}  // namespace

std::string flag_of(std::string name) {
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

std::vector<std::string> names_given(const config::Fields& fields, const TypedOptions& typed) {
  std::vector<std::string> names;
  for (const config::Field& field : fields) {
    if (typed.contains(flag_of(field.name)) || typed.contains(flag_of("no_" + field.name))) names.push_back(field.name);
  }
  return names;
}

void use_terminal_defaults(nets::RuntimeOptions& options) {
  options.threads = available_cores();
  options.progress = show_progress;
}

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

void Arguments::add(const config::Fields& fields) {
  for (const config::Field& field : fields) add(field);
}

void Arguments::add(const config::Field& field) {
  const std::string flag = flag_of(field.name);
  const auto declare = [&]<class T>(const T& value) -> std::optional<Option> {
    if constexpr (std::is_same_v<T, bool*> || std::is_same_v<T, std::optional<bool>*>) {
      add_switch(app_, field, *value);
      return std::nullopt;
    } else if constexpr (std::is_same_v<T, config::Choice>) {
      CLI::Option* option = app_.add_option_function<std::string>(flag, value.set, field.help);
      return Option(option->default_str(value.get())).one_of(value.words);
    } else if constexpr (std::is_same_v<T, std::vector<Region>*>) {
      const auto set = [value, flag](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) value->push_back(parse_region(flag, text));
      };
      return Option(app_.add_option_function<std::vector<std::string>>(flag, set, field.help)).repeatable();
    } else if constexpr (std::is_same_v<T, std::vector<std::string>*>) {
      return add(flag, *value, field.help).comma_separated();
    } else {
      return add(flag, *value, field.help);
    }
  };
  std::optional<Option> option = std::visit(declare, field.value);
  if (option && !field.group.empty()) option->group(field.group);
  fields_.push_back(field);
}

void Arguments::threads(int& value) {
  value = available_cores();
  config::Field field = config::named(nets::RuntimeOptions().fields(), {"threads"}).front();
  field.value = &value;
  add(field);
}

void Arguments::json(bool& value) { flag("--json", value, "Print JSON, also to a terminal"); }

void Arguments::runtime(nets::RuntimeOptions& options) {
  use_terminal_defaults(options);
  add(options.fields());
}

std::function<TypedOptions()> Arguments::typed() const {
  return [&app = app_] {
    TypedOptions typed;
    for (const CLI::Option* option : app.parse_order()) {
      if (option->nonpositional()) typed[option->get_name()] = option->results();
    }
    return typed;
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
