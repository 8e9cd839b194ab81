#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "stillwatch/pipeline/locator.h"

namespace stillwatch::cli {

/// The options of every command that locates objects.
class LocateArguments {
 public:
  /// `defaults` are what the options hold until they are given.
  explicit LocateArguments(pipeline::LocateOptions defaults = {}) : options_(std::move(defaults)) {}

  void declare(Arguments& arguments);
  pipeline::LocateOptions options() const;

 private:
  void declare_paper(Arguments& arguments);

  pipeline::LocateOptions options_;
  std::vector<std::string> masks_;
  bool learn_ = false;
  bool no_learn_ = false;
};

}  // namespace stillwatch::cli
