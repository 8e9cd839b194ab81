#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>

#include "stillwatch/discover/catalogue.h"
#include "stillwatch/discover/grouping.h"
#include "stillwatch/discover/recogniser.h"
#include "stillwatch/pipeline/discovery/views.h"

namespace stillwatch::pipeline {

/// The most tracks that one folder holds.
inline constexpr int kMaxDiscoveredTracks = 200'000;

/// Tracks of one file or camera, as a discover::Gatherer gives them.
struct Gathered {
  discover::Footage footage;
  std::vector<discover::SeenTrack> tracks;
};

/// A recogniser, and a digest of all that it was learned from.
struct LearnedNames {
  std::shared_ptr<const discover::Recogniser> recogniser;
  std::string digest;
};

/// The folder of `stillwatch discover`. It holds nothing in memory, so any number of threads and processes may use one
/// folder: changes take turns, and each takes effect whole, when groups.json is replaced.
class DiscoveryFolder {
 public:
  explicit DiscoveryFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path groups_path() const { return path_ / "groups.json"; }
  std::filesystem::path sheet_path() const { return path_ / "index.html"; }

  /// Makes it, with no groups, unless it is there.
  void create() const;
  discover::Catalogue catalogue() const;
  /// The thumbnails and views of the members of any catalogue that was read before this call.
  ViewStore views() const { return ViewStore(path_ / "views"); }
  LearnedNames names() const;

  /// Adds tracks, which wait for the next regroup(). Those that it has already are left out. Each call rewrites
  /// groups.json, so a camera should bring many at a time.
  void add(std::span<const Gathered> gathered) const;
  /// Puts waiting tracks that are recognised into the named groups, and groups again all that are not settled.
  discover::Catalogue regroup(const discover::GroupingOptions& options, ThreadPool& pool,
                              const Progress& progress = no_progress) const;
  /// Names, merges or moves, by the catalogue's functions. If `change` throws, nothing changes.
  discover::Catalogue edit(const std::function<void(discover::Catalogue&)>& change,
                           const Progress& progress = no_progress) const;
  /// Stores what `change` makes of each track's thumbnail.
  void change_thumbnails(const std::function<std::string(const discover::Member&, const discover::Footage&,
                                                         const std::string&)>& change) const;
  /// Sets aside the files of views and the model of names if they are damaged, and goes on without their tracks.
  void set_aside_damaged(const Progress& progress = no_progress) const;

 private:
  std::string read_groups() const;
  /// From the stored model if that fits the catalogue.
  LearnedNames names_for(const discover::Catalogue& catalogue) const;
  void save(const discover::Catalogue& catalogue) const;
  void write_sheet(const discover::Catalogue& catalogue) const;

  std::filesystem::path path_;
};

}  // namespace stillwatch::pipeline
