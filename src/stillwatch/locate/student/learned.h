#pragma once

#include <filesystem>

#include "stillwatch/locate/detector.h"
#include "stillwatch/locate/student/lessons.h"

namespace stillwatch::locate {

inline constexpr FileFormat kLearnedFormat{"learned detector", 1};

/// What a camera has learned, as `stillwatch learn` stores it.
struct Learned {
  Student student;
  /// Its name, family and labels.
  DetectorOptions teacher;
  /// To fit from again, beside new ones. A file keeps a few megabytes of them.
  Lessons lessons;

  static Learned load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;
};

/// Whether a --detector names such a file.
bool is_learned_file(const std::string& name);

}  // namespace stillwatch::locate
