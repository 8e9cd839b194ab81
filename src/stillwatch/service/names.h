#pragma once

#include <string>

namespace stillwatch::service {

/// What stands for a user's name in topics, entity ids and paths: the name itself if it holds only letters, digits, _
/// and -, or else those of its characters and a hash of it.
std::string id_of(const std::string& name);

/// One of several services that divide the cameras of one configuration between them.
struct Shard {
  int index = 0;
  int count = 1;

  /// From "K/N".
  static Shard parse(const std::string& text);
  /// By rendezvous hashing, so that a further shard takes its share from the others and nothing else moves.
  bool takes(const std::string& camera) const;
};

}  // namespace stillwatch::service
