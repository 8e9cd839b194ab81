#pragma once

#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <unordered_map>

#include "stillwatch/core/files.h"
#include "stillwatch/pipeline/batch/inputs.h"
#include "stillwatch/pipeline/batch/settings.h"
#include "stillwatch/pipeline/batch/shard.h"

namespace stillwatch::pipeline {

/// A folder with a JSON Lines file for each input, NAME.jsonl, which several shards may fill at once.
///
/// Each shard adds to a hidden journal of its own, which says what every result was made from. So a file of that name
/// is not enough to be done: a recording that has grown since, or a result that a power cut has spoilt, is done again.
/// That also lets the results wait for one flush at the end, where one for each would cost more than a small still.
class ResultsFolder {
  struct Origin {
    std::string place;
    std::string content;
    std::string settings;
  };

 public:
  ResultsFolder(std::filesystem::path folder, const Shard& shard, Settings settings);

  /// Whether an --output means a folder: it is one, or it ends in a slash, or it is new and has no extension.
  static bool is_meant_by(const std::filesystem::path& output);

  /// Throws a UsageError where going on would replace the results of another file, or of other settings.
  bool is_done(const BatchInput& input) const;
  /// Returns when all that was committed is on the disk.
  void flush();

  /// One input's results, which appear with commit() or not at all. Each thread may have its own.
  class Draft {
   public:
    Draft(ResultsFolder& folder, const BatchInput& input);
    void add(const std::string& line);
    void commit();

   private:
    ResultsFolder& folder_;
    const BatchInput& input_;
    Origin origin_;
    AtomicFile file_;
    std::ofstream stream_;
  };

 private:
  void read_journal(const std::filesystem::path& path);
  void read_settings(const std::string& digest, const std::string& json);
  void add_to_journal(const std::string& result, const Origin& origin);
  std::filesystem::path path_of(const BatchInput& input) const;
  Origin origin_of(const BatchInput& input) const;

  std::filesystem::path folder_;
  Settings settings_;
  std::string settings_json_;
  std::string settings_digest_;
  /// By the digest of settings that the journals spell out, or that equal this run's: how they differ from this run's,
  /// or nothing if they are the same.
  std::unordered_map<std::string, std::optional<std::string>> differences_;
  /// By the digest of a result's name and content.
  std::unordered_multimap<std::string, Origin> origins_;
  std::filesystem::path journal_path_;
  std::mutex journal_mutex_;
  std::ofstream journal_;
};

}  // namespace stillwatch::pipeline
