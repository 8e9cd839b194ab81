#pragma once

#include <spdlog/spdlog.h>

#include "stillwatch/core/files.h"

namespace stillwatch::pipeline {

/// Results that are not `complete` never replace an earlier file: they go beside it, as NAME.partial.EXTENSION.
inline void commit_results(AtomicFile& file, bool complete) {
  std::filesystem::path path = file.path();
  if (!complete && std::filesystem::exists(path)) {
    path.replace_extension(".partial" + extension_of(path));
    spdlog::warn("kept {}; the results so far are in {}", file.path().string(), path.string());
  }
  file.commit_as(path);
}

}  // namespace stillwatch::pipeline
