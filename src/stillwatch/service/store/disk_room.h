#pragma once

#include <cstdint>
#include <filesystem>

namespace stillwatch::service {

/// The room on the store's disk. SQLite needs some even to delete, so a file holds a little back for when others have
/// filled the disk.
class DiskRoom {
 public:
  explicit DiskRoom(std::filesystem::path store) : store_(std::move(store)), reserve_(store_.string() + "-reserve") {}

  /// What the store leaves free, for its log and for settings.
  int64_t headroom() const;
  int64_t available() const;
  int64_t store_bytes() const;
  int64_t most_store_bytes() const { return store_bytes() + std::max<int64_t>(available() - headroom(), 0); }

  /// Holds room back, if there is enough.
  void reserve() const;
  /// Gives that up, if the disk is full.
  void release_if_full() const;

 private:
  std::filesystem::path store_;
  std::filesystem::path reserve_;
};

}  // namespace stillwatch::service
