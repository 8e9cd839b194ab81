#include "stillwatch/service/store/data_folder.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <sstream>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/text.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/pipeline/damaged_files.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

constexpr double kListSeconds = 2;
constexpr std::array kOwnFolders = {"teaching", "names", "learned", "scenes"};

/// What is in the folder, and all below those subfolders that are the service's. The user may keep other things there.
std::vector<fs::path> contents_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> paths(fs::directory_iterator(folder, ignored), {});
  for (const char* own : kOwnFolders) {
    for (fs::recursive_directory_iterator entry(folder / own, ignored), end; entry != end; entry.increment(ignored))
      paths.push_back(entry->path());
  }
  return paths;
}

/// Release 0.1.0 left its pictures to the umask.
void make_private(const fs::path& folder) {
  std::error_code ignored;  // A memory card's FAT has no permissions.
  for (const fs::path& path : contents_of(folder)) {
    const std::string top = *path.lexically_relative(folder).begin();
    if (top.starts_with("events.sqlite") || std::ranges::contains(kOwnFolders, top))
      fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove, ignored);
  }
}

}  // namespace

std::vector<fs::path> set_aside_in(const fs::path& data) {
  std::vector<fs::path> paths = contents_of(data);
  std::erase_if(paths, std::not_fn(pipeline::is_set_aside));
  std::ranges::sort(paths);
  return paths;
}

DataFolder::DataFolder(fs::path path) : path_(std::move(path)) {
  std::error_code failure;
  if (fs::create_directories(path_, failure)) fs::permissions(path_, fs::perms::owner_all, failure);
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) {
    spdlog::warn("cannot use the data folder {}: {}; nothing is stored", path_.string(),
                 failure ? failure.message() : last_system_error());
    return;
  }
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw Error("another service is using the data folder {}; give this one its own with `data`", path_.string());
  }
  make_private(path_);
}

DataFolder::~DataFolder() {
  if (lock_ >= 0) close(lock_);
}

std::string DataFolder::token() const {
  const fs::path file = path_ / "token";
  std::string token;
  std::error_code unknown;
  const auto load = [&] {
    std::istringstream(read_file(file)) >> token;
    if (token.empty() || !is_utf8(token) || std::ranges::any_of(token, [](unsigned char c) { return c < ' '; }))
      throw Error("{} is damaged", file.string());
  };
  if (!fs::exists(file, unknown) ||
      !pipeline::load_or_set_aside(file, "There is a new token; give it to each client.", load)) {
    std::array<unsigned char, 24> bytes{};
    if (getentropy(bytes.data(), bytes.size()) != 0) throw Error("cannot make a token: {}", last_system_error());
    token = join(bytes, "", "{:02x}");
    try {
      if (fs::exists(file, unknown)) throw Error("{} cannot be used", file.string());
      write_file(file, token + "\n", Readers::owner);
    } catch (const std::exception& error) {
      spdlog::warn("{}; nobody can sign in until `token` or $STILLWATCH_TOKEN is set", error.what());
      return token;
    }
  }
  spdlog::info("the token is in {}", file.string());
  return token;
}

std::vector<fs::path> DataFolder::set_aside() const {
  const std::lock_guard lock(mutex_);
  if (wall_seconds() >= list_again_at_) {
    set_aside_ = set_aside_in(path_);
    list_again_at_ = wall_seconds() + kListSeconds;
  }
  return set_aside_;
}

}  // namespace stillwatch::service
