#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/scene/lessons.h"
#include "stillwatch/scene/model.h"

// The DATA that scene states are trained and tested on.
namespace stillwatch::pipeline {

struct LabelledFile {
  std::string path;
  std::string label;
  /// The cells of its row in a CSV, by their headings in lower case.
  std::map<std::string, std::string> columns;
};

/// Lists a folder of class folders, or a CSV with `path` and `label` columns, or a folder that has such a labels.csv.
/// Labels that differ only in case are one, spelled as in `known` or else as they first appear.
std::vector<LabelledFile> read_labelled(const std::filesystem::path& data, std::span<const std::string> known = {});

/// Whether the folder holds train/ and test/, which are splits and not states.
bool is_split(const std::filesystem::path& data);

/// Lessons that read the files as `method` trains on them. A long clip gives at most 200 frames, spread evenly.
std::vector<scene::Lesson> lessons_of(std::span<const LabelledFile> files, scene::Method method);

/// For a built-in name, an ONNX file, or "auto".
std::vector<scene::BackboneSource> backbones_named(const std::string& name);

}  // namespace stillwatch::pipeline
