#pragma once

#include <filesystem>

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
}

namespace stillwatch::service {

/// Copies into a new store what can still be read of a `damaged` one within some seconds, the newest first and without
/// the pictures. Later ids are above any that the damaged one can have given out.
void salvage(const std::filesystem::path& damaged, SQLite::Database& store);

}  // namespace stillwatch::service
