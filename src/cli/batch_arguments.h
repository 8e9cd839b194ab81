#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/version_1_settings.h"
#include "stillwatch/pipeline/batch.h"

namespace stillwatch::cli {

/// --output and --shard, for the commands that go through folders.
class BatchArguments {
 public:
  /// `files_help` says which files --output takes.
  void declare(Arguments& arguments, const std::string& files_help);

  /// `fields` are the command's options, as the command line left them.
  pipeline::BatchOptions options(const config::Fields& fields, const config::Values& version_1_defaults) const;
  /// The outputs that are not a folder.
  std::vector<std::filesystem::path> files() const;

 private:
  std::vector<std::string> outputs_;
  std::string shard_ = "0/1";
  std::function<TypedOptions()> typed_;
};

}  // namespace stillwatch::cli
