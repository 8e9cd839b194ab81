#pragma once

#include <string>
#include <vector>

namespace stillwatch::pipeline {

/// One video, still or camera of many.
struct BatchInput {
  /// The index of the file or folder, as typed, that it comes from.
  int argument = 0;
  /// As typed, or under the folder as typed.
  std::string path;
  /// The path below the deepest folder that holds all the arguments, which is the same wherever that is mounted.
  std::string name;
};

/// Replaces each folder by the videos and stills under it.
std::vector<BatchInput> list_inputs(const std::vector<std::string>& arguments);

}  // namespace stillwatch::pipeline
