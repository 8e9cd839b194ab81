#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>

#include "stillwatch/core/progress.h"
#include "stillwatch/core/tensor_file.h"
#include "stillwatch/discover/track.h"

namespace stillwatch::pipeline {

/// The views, descriptions and thumbnails of tracks, by their ids. Each file holds a run of ids and is only ever
/// replaced whole, so reading needs no lock. It serves one thread at a time.
class ViewStore {
 public:
  explicit ViewStore(std::filesystem::path folder);

  /// Gives the tracks the ids from `first_id` up, in place of any that a run which failed has left there.
  void write(int first_id, std::span<const discover::SeenTrack* const> tracks);
  /// Without their thumbnails.
  std::map<int, discover::SeenTrack> read(std::vector<int> ids, const Progress& progress = no_progress) const;
  /// A JPEG file.
  std::string thumbnail(int id);
  /// Stores what `change` makes of each id and its thumbnail.
  void change_thumbnails(const std::function<std::string(int, const std::string&)>& change);
  /// Reads every file whole, and sets aside those that are damaged. Returns the ranges of ids that are lost with them.
  std::vector<std::pair<int, int>> set_aside_damaged(const Progress& progress);

 private:
  /// The first id and the path of the file that holds `id`.
  const std::pair<const int, std::filesystem::path>& file_of(int id) const;

  std::filesystem::path folder_;
  std::map<int, std::filesystem::path> files_;
  std::map<int, TensorFile> opened_;
};

}  // namespace stillwatch::pipeline
