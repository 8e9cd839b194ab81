#pragma once

#include <filesystem>
#include <vector>

#include "stillwatch/flow/field.h"

namespace stillwatch::pipeline {

/// Writes fields to a folder as Middlebury files, from 000001.flo. They wait in a hidden folder until commit(), so a
/// run that fails leaves the files of an earlier one as they were.
class FlowFiles {
 public:
  explicit FlowFiles(std::filesystem::path folder);
  ~FlowFiles();
  FlowFiles(const FlowFiles&) = delete;
  FlowFiles& operator=(const FlowFiles&) = delete;

  void add(const flow::Field& field);
  void commit();

 private:
  std::filesystem::path folder_;
  std::filesystem::path drafts_;
  int64_t count_ = 0;
  std::vector<float> row_;
};

}  // namespace stillwatch::pipeline
