#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "stillwatch/nets/graph/onnx_model.h"
#include "stillwatch/nets/runtime.h"

namespace stillwatch::nets {

/// Built graphs, kept in the models folder. Past 2 GB, those that have gone longest unused are dropped.
class GraphCache {
 public:
  explicit GraphCache(const RuntimeOptions& options)
      : folder_(options.folder() / "graphs"), progress_(options.progress) {}

  bool has(const std::string& key) const;
  /// The graph kept under `key`, which is a file name. A missing one is made by `build` and kept, if the folder can be
  /// written.
  OnnxModel get(const std::string& key, const std::function<std::string()>& build) const;
  /// Drops a graph that turned out to be damaged.
  void forget(const std::string& key) const;

 private:
  void make_room(size_t bytes) const;

  std::filesystem::path folder_;
  Progress progress_;
};

}  // namespace stillwatch::nets
