#pragma once

#include <filesystem>

#include "stillwatch/detect/detector.h"
#include "stillwatch/distill/pseudo_labels.h"

namespace stillwatch::distill {

inline constexpr FileFormat kLearnedFormat{"learned detector", 1};

/// What a camera has learned, as `stillwatch learn` stores it.
struct Learned {
  Student student;
  /// Its name, family and labels.
  detect::DetectorOptions teacher;
  /// Replayed beside new samples in later fits. A file keeps a few megabytes of them.
  PseudoLabels samples;

  static Learned load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;
};

/// Whether a --detector names such a file.
bool is_learned_file(const std::string& name);

}  // namespace stillwatch::distill
