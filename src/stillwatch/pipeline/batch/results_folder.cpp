#include "stillwatch/pipeline/batch/results_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <format>
#include <nlohmann/json.hpp>
#include <sstream>

#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/nets/store/checksum.h"
#include "stillwatch/pipeline/batch/fingerprint.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kJournalPrefix = ".stillwatch-done-";
constexpr std::string_view kExtension = ".jsonl";
/// A line of a journal is this number, and then four digests: of the result, and those of its Origin. Each run first
/// writes a line with the number, kSettingsWord, the digest of its settings, and the settings as JSON. Version 1 had
/// no such line, and its digest was of Settings::version_1_text.
constexpr int kJournalVersion = 2;
constexpr std::string_view kSettingsWord = "settings";
constexpr size_t kDigestLength = 15;
constexpr int kPieces = 3;

std::string digest_of(std::string_view bytes) { return nets::checksum_of(bytes).substr(0, kDigestLength); }

std::string digest_of_result(const BatchInput& input, const fs::path& result) {
  return digest_of(input.name + '\0' + fingerprint_of(result, kPieces));
}

}  // namespace

bool ResultsFolder::is_meant_by(const fs::path& output) {
  std::error_code absent;
  const fs::file_status status = fs::status(output, absent);
  return fs::is_directory(status) || (!output.empty() && !fs::exists(status) && !output.has_extension());
}

ResultsFolder::ResultsFolder(fs::path folder, const Shard& shard, Settings settings)
    : folder_(std::move(folder)),
      settings_(std::move(settings)),
      settings_json_(json_text(settings_.values)),
      settings_digest_(digest_of(settings_json_)),
      journal_path_(folder_ / std::format("{}{}-of-{}", kJournalPrefix, shard.index, shard.count)) {
  differences_[settings_digest_] = std::nullopt;
  if (settings_.version_1_text) differences_[digest_of(*settings_.version_1_text)] = std::nullopt;
  std::error_code failure;
  fs::create_directories(folder_, failure);
  if (failure) throw Error("cannot write {}: {}", folder_.string(), failure.message());
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().filename().string().starts_with(kJournalPrefix)) read_journal(entry.path());
  }
}

void ResultsFolder::read_journal(const fs::path& path) {
  std::ifstream stream(path);
  if (!stream) throw Error("cannot read {}: {}", path.string(), last_system_error());
  for (std::string line; std::getline(stream, line);) {
    int version = 0;
    std::string result;
    Origin origin;
    std::istringstream words(line);
    words >> version >> result >> origin.place;
    if (version > kJournalVersion) throw Error("{} is from a newer Stillwatch", path.string());
    if (result == kSettingsWord) {
      read_settings(origin.place, line.substr(std::min(line.find('{'), line.size())));
      continue;
    }
    words >> origin.content >> origin.settings;
    const bool whole = origin.settings.size() == kDigestLength;
    if (whole) origins_.emplace(std::move(result), std::move(origin));
  }
}

void ResultsFolder::read_settings(const std::string& digest, const std::string& json) {
  if (digest != digest_of(json) || differences_.contains(digest)) return;  // A power cut can leave half a line.
  try {
    check_json_bounds(json);
    differences_[digest] = settings_.difference_from(Json::parse(json));
  } catch (const Json::exception&) {
    throw Error("a journal in {} is damaged", folder_.string());
  }
}

void ResultsFolder::add_to_journal(const std::string& result, const Origin& origin) {
  const std::lock_guard lock(journal_mutex_);
  // The line break comes first, so that a line that was cut short does not spoil the next.
  if (!journal_.is_open()) {
    journal_.open(journal_path_, std::ios::app);
    journal_ << std::format("\n{} {} {} {}", kJournalVersion, kSettingsWord, settings_digest_, settings_json_);
  }
  journal_ << std::format("\n{} {} {} {} {}", kJournalVersion, result, origin.place, origin.content, origin.settings);
  if (!journal_.flush()) throw Error("cannot write {}: {}", journal_path_.string(), last_system_error());
}

fs::path ResultsFolder::path_of(const BatchInput& input) const {
  fs::path path = folder_ / input.name;
  if (const std::string name = path.filename(); name.size() + kExtension.size() > NAME_MAX) {
    path.replace_filename(digest_of(name));
  }
  return path += kExtension;
}

ResultsFolder::Origin ResultsFolder::origin_of(const BatchInput& input) const {
  return {digest_of(fs::absolute(input.path).lexically_normal().string()),
          digest_of(fingerprint_of(input.path, kPieces)), settings_digest_};
}

bool ResultsFolder::is_done(const BatchInput& input) const {
  const fs::path result = path_of(input);
  if (origins_.empty() || !fs::exists(result)) return false;
  const auto [first, last] = origins_.equal_range(digest_of_result(input, result));
  if (first == last) return false;
  const Origin now = origin_of(input);
  bool same_file = false;
  bool same_settings = false;
  std::string difference;
  for (const auto& [digest, then] : std::ranges::subrange(first, last)) {
    const auto known = differences_.find(then.settings);
    const bool alike = known != differences_.end() && !known->second;
    if (then.content == now.content && alike) return true;
    same_file = same_file || then.place == now.place || then.content == now.content;
    same_settings = same_settings || alike;
    if (known != differences_.end() && known->second) difference = std::format(" ({})", *known->second);
  }
  require(same_file, "{} holds the results of another file than {}: choose another `output` folder", result.string(),
          input.path);
  require(same_settings,
          "{} was made with other options or another model{}: choose another `output` folder, or empty it",
          result.string(), difference);
  return false;
}

void ResultsFolder::flush() {
  if (!journal_.is_open()) return;
  const int descriptor = open(journal_path_.c_str(), O_RDONLY | O_CLOEXEC);
  const std::string failure = descriptor < 0 || syncfs(descriptor) != 0 ? last_system_error() : "";
  if (descriptor >= 0) close(descriptor);
  if (!failure.empty()) throw Error("cannot write {}: {}", folder_.string(), failure);
}

ResultsFolder::Draft::Draft(ResultsFolder& folder, const BatchInput& input)
    : folder_(folder),
      input_(input),
      origin_(folder.origin_of(input)),
      file_(folder.path_of(input)),
      // Not truncated: ext4 would answer that by writing the file out at once.
      stream_(file_.draft(), std::ios::binary | std::ios::app) {}

void ResultsFolder::Draft::add(const std::string& line) {
  if (!(stream_ << line << '\n')) throw Error("cannot write {}: {}", file_.path().string(), last_system_error());
}

void ResultsFolder::Draft::commit() {
  stream_.close();
  if (!stream_) throw Error("cannot write {}: {}", file_.path().string(), last_system_error());
  folder_.add_to_journal(digest_of_result(input_, file_.draft()), origin_);
  fs::rename(file_.draft(), file_.path());  // AtomicFile::commit would wait for the disk.
}

}  // namespace stillwatch::pipeline
