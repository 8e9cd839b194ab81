#pragma once

#include <map>
#include <memory>
#include <string>

namespace stillwatch::pipeline {

/// What a camera carries over a restart. It is in parts, so that a store need only write those that have changed.
struct CameraMemory {
  /// JSON: the last track id, the counts, the status and the scene state. Empty for a camera that has never run.
  std::string summary;
  /// JSON, by id.
  std::map<int, std::string> tracks;
  /// A JPEG of the view, with the privacy masks black. It may be null.
  std::shared_ptr<const std::string> picture;
};

}  // namespace stillwatch::pipeline
