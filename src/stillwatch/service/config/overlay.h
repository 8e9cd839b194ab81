#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "stillwatch/core/json.h"
#include "stillwatch/service/config/config.h"

namespace stillwatch::service {

/// What was set through the API. It is kept in the data folder and lies on top of the user's file, which is never
/// written to. What cannot be accepted is a UsageError.
class Overlay {
 public:
  /// Empty if nothing has been saved there.
  static Overlay load(const std::filesystem::path& data);
  void save(const std::filesystem::path& data) const;

  /// Also checks the rules, which may name what only the overlay has.
  Config on_top_of(Config config) const;

  /// Returns the camera's name, which differs from all in `current`.
  std::string add_camera(const Json& settings, const Config& current);
  void remove_camera(const std::string& name);
  void set_layout(const std::string& camera, const Json& layout);
  /// Goes back to the layout in the configuration file.
  void clear_layout(const std::string& camera) { layouts_.erase(camera); }

 private:
  /// As JSON, with their names filled in.
  std::vector<std::string> cameras_;
  std::map<std::string, events::Layout> layouts_;
};

}  // namespace stillwatch::service
