#pragma once

#include "stillwatch/pipeline/discovery_folder.h"
#include "stillwatch/pipeline/locator.h"

namespace stillwatch::pipeline {

/// The library's side of `stillwatch discover`.
struct DiscoverJob {
  /// Videos, stills, folders of them, and cameras. With none, what the folder has is grouped again.
  std::vector<std::string> inputs;
  std::filesystem::path folder;
  LocateOptions locate;
  discover::GroupingOptions grouping;
};

struct DiscoverSummary {
  discover::Catalogue catalogue;
  int new_tracks = 0;
  /// Inputs that the folder had already.
  int skipped = 0;
  /// One line for each input that could not be read to its end, and so was left out.
  std::vector<std::string> failures;
};

/// Adds the tracks of the inputs to the folder, and groups them. A bad input does not stop the others, and the inputs
/// that were finished before any other failure are kept.
DiscoverSummary run_job(const DiscoverJob& job, const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
