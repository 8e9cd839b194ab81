#pragma once

#include <memory>
#include <ostream>
#include <string>

#include "stillwatch/core/object.h"

// The text formats of `stillwatch locate`.
namespace stillwatch::pipeline {

/// One line of JSON Lines, without its line end.
std::string json_line(const Located& located);

/// Writes results one frame at a time, in memory that does not grow with their number.
class TextFormat {
 public:
  virtual ~TextFormat() = default;
  virtual void add(const Located& located) = 0;
  virtual void finish() {}
};

/// For ".jsonl", ".ndjson", ".csv", ".txt" (MOT) or ".json" (COCO); null for any other extension. `labels` are the
/// detector's, and give the classes their numbers.
std::unique_ptr<TextFormat> text_format(const std::string& extension, const std::vector<std::string>& labels,
                                        std::ostream& out);

}  // namespace stillwatch::pipeline
