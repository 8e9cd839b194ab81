#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>

#include "stillwatch/core/files.h"
#include "stillwatch/scene/classifier.h"

// The formats of `stillwatch classify`.
namespace stillwatch::pipeline {

/// One line of JSON Lines, without its line end.
std::string json_line(const std::string& input, const scene::Reading& reading, const scene::Model& model);

/// A .jsonl, .json or .csv file of readings. An earlier file of that name stays until finish().
class ReadingsFile {
 public:
  ReadingsFile(const std::filesystem::path& path, const scene::Model& model);

  void add(const std::string& input, const scene::Reading& reading);
  /// Results that are not `complete` never replace an earlier file: they go beside it, as NAME.partial.EXTENSION.
  void finish(bool complete);

 private:
  const scene::Model& model_;
  std::string extension_;
  AtomicFile file_;
  std::ofstream stream_;
  bool empty_ = true;
};

}  // namespace stillwatch::pipeline
