#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "stillwatch/nets/runtime.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace stillwatch::cli {

/// One option or positional argument of a command.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}
  Option& required();
  Option& one_of(const std::vector<std::string>& values);
  /// Lists the option under this heading in the help.
  Option& group(const std::string& heading);
  /// Lets a list be written as a,b,c, and makes each use of the option take one word.
  Option& comma_separated();
  /// Makes each use of a list option take one word.
  Option& repeatable();

 private:
  CLI::Option* option_;
};

/// The words that were typed after each flag that was given.
using TypedOptions = std::map<std::string, std::vector<std::string>>;

/// "--min-size" for min_size.
std::string flag_of(std::string name);
/// The names of those `fields` that were given.
std::vector<std::string> names_given(const config::Fields& fields, const TypedOptions& typed);
/// The program's defaults, where they are not the library's: all cores, and a progress bar for downloads.
void use_terminal_defaults(nets::RuntimeOptions& options);

/// The arguments of one command. It keeps CLI11, which takes ten seconds a file to compile, out of the commands' files.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  /// `name` is "--option", or a word for a positional argument. The help shows what `value` holds now as the default.
  /// The types that T can be are listed at the end of command.cpp.
  template <class T>
  Option add(const std::string& name, T& value, const std::string& help);
  Option flag(const std::string& name, bool& value, const std::string& help);

  /// A flag for each field. A bool gets whichever of --NAME and --no-NAME changes its default, and both if a
  /// configuration file can set it.
  void add(const config::Fields& fields);

  /// --threads, which defaults to all cores.
  void threads(int& value);
  /// --json.
  void json(bool& value);
  /// --precision, --device, --models and --threads.
  void runtime(nets::RuntimeOptions& options);

  /// The fields that were added.
  const config::Fields& fields() const { return fields_; }
  /// A function that gives the typed options. Call it only after parsing.
  std::function<TypedOptions()> typed() const;

 private:
  void add(const config::Field& field);

  CLI::App& app_;
  config::Fields fields_;
};

/// A command is a class that holds its arguments' values, in a file of its own under commands/.
class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// Fails by throwing.
  virtual void run() = 0;
};

struct CommandEntry {
  std::string summary;
  std::function<std::unique_ptr<Command>()> make;
};

/// By path, such as "locate" or "bench flow".
std::map<std::string, CommandEntry>& commands();

/// Each command's file ends with one of these, so adding a command touches no other file.
template <class C>
struct Registered {
  Registered(const std::string& path, std::string summary) {
    commands()[path] = {std::move(summary), [] { return std::make_unique<C>(); }};
  }
};

}  // namespace stillwatch::cli
