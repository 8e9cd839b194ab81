#pragma once

#include <functional>

#include "cli/command.h"
#include "stillwatch/pipeline/locator.h"

namespace stillwatch::cli {

/// The options of every command that locates objects.
class LocateArguments {
 public:
  /// `defaults` are what the options hold until they are given.
  explicit LocateArguments(pipeline::LocateOptions defaults = {}) : options_(std::move(defaults)) {}

  void declare(Arguments& arguments);
  /// Without the options that only cameras need.
  void declare_for_files(Arguments& arguments);
  /// Only those of a site's networks, and --udp.
  void declare_for_service(Arguments& arguments);

  pipeline::GivenOptions given() const;
  pipeline::LocateOptions options() const { return given().values; }

 private:
  void declare(Arguments& arguments, config::Fields fields);

  pipeline::LocateOptions options_;
  config::Fields fields_;
  std::function<TypedOptions()> typed_;
};

}  // namespace stillwatch::cli
