#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "stillwatch/pipeline/batch.h"

namespace stillwatch::cli {

/// --output and --shard, for the commands that go through folders.
class BatchArguments {
 public:
  /// `files_help` says which files --output takes.
  void declare(Arguments& arguments, const std::string& files_help);

  pipeline::BatchOptions options() const;
  /// The outputs that are not a folder.
  std::vector<std::filesystem::path> files() const;

 private:
  std::vector<std::string> outputs_;
  std::string shard_ = "0/1";
  std::function<GivenOptions()> given_;
};

}  // namespace stillwatch::cli
