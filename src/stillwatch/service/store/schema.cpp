#include "stillwatch/service/store/schema.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <array>
#include <format>

#include "stillwatch/core/error.h"

namespace stillwatch::service {
namespace {

// Each step leads from one version to the next, and a new file takes them all.
//
// A series is one combination of all that events can be filtered by. There are few, and `in_order` holds each one's
// events in order of time, so any filter is quick without an index of its own. `by_time` is for pages whose filter
// passes most series. A snapshot has the id of one of the events that came with it.
constexpr std::array kSteps = {
    R"(
  CREATE TABLE series (
    id INTEGER PRIMARY KEY, camera TEXT, kind TEXT, label TEXT, zone TEXT, line TEXT, direction TEXT, state TEXT,
    alarm INTEGER, UNIQUE (camera, kind, label, zone, line, direction, state, alarm));
  CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, series INTEGER NOT NULL, milliseconds INTEGER NOT NULL, dwell REAL,
    snapshot INTEGER, record TEXT NOT NULL);
  CREATE INDEX in_order ON events (series, milliseconds, id, dwell);
  CREATE TABLE snapshots (id INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
  CREATE INDEX by_time ON events (milliseconds, id, series);
)",
    // `outputs` has the last event that each has taken, and `memories` the parts of each camera's CameraMemory.
    // `totals` and `epochs` are the Trimmer's.
    R"(
  CREATE INDEX IF NOT EXISTS by_time ON events (milliseconds, id, series);
  CREATE INDEX by_snapshot ON events (snapshot) WHERE snapshot IS NOT NULL;
  DROP TRIGGER IF EXISTS tidy;
  CREATE TRIGGER tidy AFTER DELETE ON events WHEN old.snapshot IS NOT NULL BEGIN
    DELETE FROM snapshots WHERE id = old.snapshot AND NOT EXISTS (SELECT 1 FROM events WHERE snapshot = old.snapshot);
  END;
  CREATE TABLE outputs (name TEXT PRIMARY KEY, delivered INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE memories (camera TEXT NOT NULL, part INTEGER NOT NULL, content BLOB NOT NULL, UNIQUE (camera, part));
  CREATE TABLE totals (picture_bytes INTEGER NOT NULL, thinned_to INTEGER NOT NULL, clock REAL);
  INSERT INTO totals VALUES ((SELECT coalesce(sum(length(jpeg)), 0) FROM snapshots), 0,
                             (SELECT milliseconds / 1000.0 FROM events ORDER BY id DESC LIMIT 1));
  CREATE TRIGGER picture_added AFTER INSERT ON snapshots BEGIN
    UPDATE totals SET picture_bytes = picture_bytes + length(new.jpeg);
  END;
  CREATE TRIGGER picture_changed AFTER UPDATE ON snapshots BEGIN
    UPDATE totals SET picture_bytes = picture_bytes + length(new.jpeg) - length(old.jpeg);
  END;
  CREATE TRIGGER picture_removed AFTER DELETE ON snapshots BEGIN
    UPDATE totals SET picture_bytes = picture_bytes - length(old.jpeg);
  END;
  CREATE TABLE epochs (first_id INTEGER PRIMARY KEY, began REAL NOT NULL, shift REAL NOT NULL);
  INSERT INTO epochs VALUES (0, 0, 0);
)"};

void migrate(SQLite::Database& database, int version) {
  if (version == std::ssize(kSteps)) return;
  SQLite::Transaction transaction(database);
  while (version < std::ssize(kSteps)) database.exec(kSteps.at(version++));
  database.exec(std::format("PRAGMA user_version = {}", version));
  transaction.commit();
}

}  // namespace

std::unique_ptr<SQLite::Database> open_store(const std::filesystem::path& file) {
  // SQLite gives its log the same permissions. An existing file is not opened: closing it would drop SQLite's locks.
  if (const int made = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600); made >= 0) close(made);
  auto database = std::make_unique<SQLite::Database>(file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, 5000);
  const int version = std::max(database->execAndGet("PRAGMA user_version").getInt(), 0);
  if (version > std::ssize(kSteps))
    throw NewerFormat("{} was written by a newer Stillwatch (version {})", file.string(), version);
  if (version == 0) database->exec("PRAGMA auto_vacuum = INCREMENTAL");
  database->exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST");
  migrate(*database, version);
  return database;
}

std::unique_ptr<SQLite::Database> empty_store() {
  auto database = std::make_unique<SQLite::Database>(":memory:", SQLite::OPEN_READWRITE);
  migrate(*database, 0);
  return database;
}

bool is_damage(const SQLite::Exception& error) {
  const int code = error.getErrorCode() & 0xFF;
  return code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
}

}  // namespace stillwatch::service
