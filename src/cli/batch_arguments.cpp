#include "cli/batch_arguments.h"

#include <spdlog/spdlog.h>

#include <set>
#include <span>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/store/checksum.h"
#include "stillwatch/pipeline/discovery_folder.h"
#include "stillwatch/pipeline/batch/results_folder.h"

namespace stillwatch::cli {
namespace {

/// The options that change results. A file counts by its content, so a model may move, but not be trained again.
std::string settings_of(const GivenOptions& given) {
  // What --learned names changes with every run.
  static const std::set<std::string> free_to_change = {"--device", "--hwaccel", "--json",  "--learned",
                                                       "--models", "--output",  "--shard", "--threads"};
  std::string settings;
  for (const auto& [name, values] : given) {
    if (free_to_change.contains(name)) continue;
    settings += name + '\n';
    for (const std::string& value : values) {
      const auto file =
          name == "--names" ? pipeline::DiscoveryFolder(value).groups_path() : std::filesystem::path(value);
      std::error_code absent;
      settings += (std::filesystem::is_regular_file(file, absent) ? nets::checksum_of_file(file) : value) + '\n';
    }
  }
  return settings;
}

}  // namespace

void BatchArguments::declare(Arguments& arguments, const std::string& files_help) {
  arguments
      .add(
          "--output", outputs_,
          files_help + ", and may be repeated; or a folder, for a .jsonl file of each input that is not yet done there")
      .repeatable();
  arguments.add("--shard", shard_, "K/N: do the K-th, from 0, of N stable shares of the inputs");
  given_ = arguments.given();
}

pipeline::BatchOptions BatchArguments::options() const {
  const pipeline::Shard shard = pipeline::Shard::parse(shard_);
  const auto folder = std::ranges::find_if(outputs_, pipeline::ResultsFolder::is_meant_by);
  if (folder == outputs_.end()) return {shard, {}, {}};
  // A rerun would replace the other outputs by the results of the few inputs that were left.
  require(outputs_.size() == 1, "--output {} is a folder, which goes with no other --output", *folder);
  return {shard, *folder, settings_of(given_())};
}

std::vector<std::filesystem::path> BatchArguments::files() const {
  std::vector<std::filesystem::path> files(outputs_.begin(), outputs_.end());
  std::erase_if(files, pipeline::ResultsFolder::is_meant_by);
  return files;
}

}  // namespace stillwatch::cli
