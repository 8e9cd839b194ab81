#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "stillwatch/core/json.h"
#include "stillwatch/service/config/camera_roster.h"

namespace stillwatch::service {

/// What was set through the API. It is kept in the data folder and lies on top of the user's file, which is never
/// written to. What cannot be accepted is a UsageError.
class Overlay {
 public:
  /// Empty if nothing has been saved there. Throws if it cannot be read, or a damaged one has been set aside there.
  static Overlay load(const std::filesystem::path& data);
  /// The same, but a damaged file is set aside. Until the user has dealt with that, it is not complete.
  static Overlay recover(const std::filesystem::path& data);
  void save(const std::filesystem::path& data) const;
  /// If not, there may be privacy masks that it does not know of.
  bool is_complete() const { return complete_; }

  /// Also checks the rules, which may name what only the overlay has.
  Config on_top_of(Config config) const;
  /// Lets what was drawn follow the cameras of `file` that have been renamed.
  void follow_cameras(const Config& file);
  /// Whether that has changed something since the last call.
  bool take_unsaved() { return std::exchange(unsaved_, false); }
  /// The privacy masks for pictures that were stored under each name. `config` has this on top.
  std::map<std::string, std::vector<Region>> privacy_by_name(const Config& config) const;

  /// Returns the camera's name, which differs from all in `current`.
  std::string add_camera(const Json& settings, const Config& current);
  void remove_camera(const std::string& name);
  void set_layout(const std::string& camera, const Json& layout);
  /// Goes back to the layout in the configuration file.
  void clear_layout(const std::string& camera) { layouts_.erase(camera); }

 private:
  Config with_added_cameras(Config config) const;
  static Overlay read(const std::filesystem::path& file);

  /// As JSON, with their names filled in.
  std::vector<std::string> cameras_;
  std::map<std::string, events::Layout> layouts_;
  CameraRoster roster_;
  bool unsaved_ = false;
  bool complete_ = true;
  /// There is a file that could not be read, and must not be replaced.
  bool in_the_way_ = false;
};

}  // namespace stillwatch::service
