#pragma once

#include <string>

namespace stillwatch::pipeline {

/// One of several processes that divide cameras or files between them, without communicating.
struct Shard {
  int index = 0;
  int count = 1;

  /// From "K/N".
  static Shard parse(const std::string& text);
  /// By rendezvous hashing, so that a further shard takes its share from the others and nothing else moves.
  bool takes(const std::string& name) const;
};

}  // namespace stillwatch::pipeline
