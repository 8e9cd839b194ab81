#pragma once

#include <filesystem>

#include "stillwatch/pipeline/discovery_folder.h"

namespace stillwatch::pipeline {

enum class DataSetFormat { yolo, coco };

struct ExportOptions {
  DataSetFormat format = DataSetFormat::yolo;
  /// Must be new or empty, or an earlier split would mix with this one.
  std::filesystem::path folder;
  /// The share of each name's tracks that is kept for validation.
  double validation = 0.2;

  void check() const;
};

struct ExportSummary {
  int images = 0;
  int boxes = 0;
  int classes = 0;
};

/// Writes the frames in which the named tracks were seen best, with their boxes, as a data set for a detector. No track
/// is in both splits: in a frame of one, the tracks of the other and the unnamed ones are painted grey. The frames are
/// read from the footage again; footage that is gone, such as a camera's, is left out with a warning.
ExportSummary export_data_set(const DiscoveryFolder& from, const ExportOptions& options,
                              const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
