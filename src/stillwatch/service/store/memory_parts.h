#pragma once

#include <map>
#include <string_view>

#include "stillwatch/pipeline/camera/camera_memory.h"

namespace stillwatch::service {

/// How the store numbers the parts of a CameraMemory. A track's number is its id.
inline constexpr int kSummaryPart = 0;
inline constexpr int kPicturePart = -1;

inline std::map<int, std::string_view> parts_of(const pipeline::CameraMemory& memory) {
  std::map<int, std::string_view> parts(memory.tracks.begin(), memory.tracks.end());
  parts[kSummaryPart] = memory.summary;
  if (memory.picture) parts[kPicturePart] = *memory.picture;
  return parts;
}

inline void set_part(pipeline::CameraMemory& memory, int part, std::string content) {
  if (part == kPicturePart) {
    memory.picture = std::make_shared<std::string>(std::move(content));
  } else {
    (part == kSummaryPart ? memory.summary : memory.tracks[part]) = std::move(content);
  }
}

}  // namespace stillwatch::service
