#pragma once

#include <filesystem>
#include <fstream>
#include <memory>

#include "stillwatch/core/files.h"
#include "stillwatch/media/writer.h"
#include "stillwatch/pipeline/formats/located_formats.h"
#include "stillwatch/pipeline/locator.h"

namespace stillwatch::pipeline {

/// A file of results, in the format that its extension names. An earlier file of that name stays until finish().
class LocatedFile {
 public:
  LocatedFile(const std::filesystem::path& path, const Locator& locator);

  /// Throws a UsageError if `path` names no format, or could not hold the results of these inputs, or is one of them.
  static void check(const std::filesystem::path& path, const std::vector<std::string>& inputs);
  /// Whether the format shows pictures, and not only the objects in them.
  static bool shows_pictures(const std::filesystem::path& path);

  /// `picture` may be null unless the format shows pictures.
  void add(const Located& located, const image::Picture* picture);
  /// See commit_results().
  void finish(bool complete);

 private:
  AtomicFile file_;
  std::string extension_;
  double frame_seconds_;
  std::vector<Region> privacy_;
  std::ofstream stream_;
  std::unique_ptr<TextFormat> text_;
  std::unique_ptr<media::VideoWriter> video_;
  cv::Mat image_;
  /// Several inputs follow one another in one video.
  double video_time_ = 0;
  std::optional<Located> previous_;
};

}  // namespace stillwatch::pipeline
