#include "cli/batch_arguments.h"

#include "stillwatch/core/error.h"
#include "stillwatch/pipeline/batch/results_folder.h"

namespace stillwatch::cli {

void BatchArguments::declare(Arguments& arguments, const std::string& files_help) {
  arguments
      .add(
          "--output", outputs_,
          files_help + ", and may be repeated; or a folder, for a .jsonl file of each input that is not yet done there")
      .repeatable();
  arguments.add("--shard", shard_, "K/N: do the K-th, from 0, of N stable shares of the inputs");
  typed_ = arguments.typed();
}

pipeline::BatchOptions BatchArguments::options(const config::Fields& fields,
                                               const config::Values& version_1_defaults) const {
  const pipeline::Shard shard = pipeline::Shard::parse(shard_);
  const auto folder = std::ranges::find_if(outputs_, pipeline::ResultsFolder::is_meant_by);
  if (folder == outputs_.end()) return {shard, {}, {}};
  // A rerun would replace the other outputs by the results of the few inputs that were left.
  require(outputs_.size() == 1, "--output {} is a folder, which goes with no other --output", *folder);
  return {shard, *folder, {.version_1_text = version_1_settings(typed_(), fields, version_1_defaults)}};
}

std::vector<std::filesystem::path> BatchArguments::files() const {
  std::vector<std::filesystem::path> files(outputs_.begin(), outputs_.end());
  std::erase_if(files, pipeline::ResultsFolder::is_meant_by);
  return files;
}

}  // namespace stillwatch::cli
