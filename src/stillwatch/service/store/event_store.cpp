#include "stillwatch/service/store/event_store.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <cmath>
#include <format>
#include <fstream>

#include "stillwatch/core/error.h"
#include "stillwatch/events/record.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

constexpr int kVersion = 1;

// A series is one combination of all that events can be filtered by. There are few, and the index holds each one's
// events in order of time, so any filter is quick without an index of its own. A snapshot has the id of the last of the
// events that share it.
constexpr const char* kSchema = R"(
  CREATE TABLE series (
    id INTEGER PRIMARY KEY, camera TEXT, kind TEXT, label TEXT, zone TEXT, line TEXT, direction TEXT, state TEXT,
    alarm INTEGER, UNIQUE (camera, kind, label, zone, line, direction, state, alarm));
  CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, series INTEGER NOT NULL, milliseconds INTEGER NOT NULL, dwell REAL,
    snapshot INTEGER, record TEXT NOT NULL);
  CREATE INDEX in_order ON events (series, milliseconds, id, dwell);
  CREATE TABLE snapshots (id INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
  CREATE TRIGGER tidy AFTER DELETE ON events BEGIN DELETE FROM snapshots WHERE id = old.id; END;
)";
// For pages whose filter passes most series. A file that lacks this index gets it when it is opened.
constexpr const char* kTimeIndex = "CREATE INDEX IF NOT EXISTS by_time ON events (milliseconds, id, series)";

int64_t series_of(SQLite::Database& database, const events::Event& event) {
  const auto run = [&](const char* sql) {
    SQLite::Statement statement(database, sql);
    int column = 0;
    for (const std::string& text :
         {event.camera, std::string(name_of(event.kind)), event.object ? events::label_of(*event.object) : "",
          event.zone, event.line, event.direction, event.state}) {
      statement.bind(++column, text);
    }
    statement.bind(++column, event.alarms.empty() ? 0 : 1);
    return statement.executeStep() ? statement.getColumn(0).getInt64() : 0;
  };
  const int64_t id =
      run("SELECT id FROM series WHERE (camera, kind, label, zone, line, direction, state, alarm) = (?,?,?,?,?,?,?,?)");
  if (id != 0) return id;
  run("INSERT INTO series VALUES (NULL,?,?,?,?,?,?,?,?)");
  return database.getLastInsertRowid();
}

}  // namespace

Announcement Announcement::of(const events::Event& event, std::optional<int64_t> id, bool has_snapshot) {
  return {id, event.camera, event.kind, !event.alarms.empty(), events::record_of(event, id, has_snapshot)};
}

EventStore::EventStore(fs::path file) : file_(std::move(file)) {
  try {
    database();
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_FULL || error.getErrorCode() == SQLITE_IOERR) return;
    throw Error("cannot open {}: {}", file_.string(), error.what());
  }
}

EventStore::~EventStore() = default;

SQLite::Database& EventStore::database() {
  if (database_) return *database_;
  if (std::error_code ignored; !fs::exists(file_) && std::ofstream(file_)) {
    fs::permissions(file_, fs::perms::owner_read | fs::perms::owner_write, ignored);
  }
  auto opened = std::make_unique<SQLite::Database>(file_.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, 5000);
  const int version = opened->execAndGet("PRAGMA user_version").getInt();
  if (version > kVersion) throw Error("{} was written by a newer Stillwatch (version {})", file_.string(), version);
  if (version == 0) opened->exec("PRAGMA auto_vacuum = INCREMENTAL");
  opened->exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4000000");
  if (version == 0) {
    SQLite::Transaction transaction(*opened);
    opened->exec(std::format("{} PRAGMA user_version = {}", kSchema, kVersion));
    transaction.commit();
  }
  opened->exec(kTimeIndex);
  database_ = std::move(opened);
  return *database_;
}

std::vector<Announcement> EventStore::add(const std::vector<Moment>& moments) {
  SQLite::Database& db = database();
  SQLite::Transaction transaction(db, SQLite::TransactionBehavior::IMMEDIATE);
  int64_t id = db.execAndGet("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").getInt64();
  std::vector<Announcement> announcements;
  for (const auto& [events, snapshot] : moments) {
    const int64_t last_id = id + std::ssize(events);
    for (const events::Event& event : events) {
      announcements.push_back(Announcement::of(event, ++id, !snapshot.empty()));
      SQLite::Statement insert(db, "INSERT INTO events VALUES (?,?,?,?,?,?)");
      insert.bind(1, id);
      insert.bind(2, series_of(db, event));
      insert.bind(3, int64_t{std::llround(event.time * 1000)});
      if (event.dwell) insert.bind(4, *event.dwell);
      if (!snapshot.empty()) insert.bind(5, last_id);
      insert.bind(6, announcements.back().record);
      insert.exec();
    }
    if (snapshot.empty() || events.empty()) continue;
    SQLite::Statement insert(db, "INSERT INTO snapshots VALUES (?,?)");
    insert.bind(1, last_id);
    insert.bindNoCopy(2, static_cast<const void*>(snapshot.data()), static_cast<int>(snapshot.size()));
    insert.exec();
  }
  transaction.commit();
  return announcements;
}

bool EventStore::trim(const Retention& retention, double now) {
  SQLite::Database& db = database();
  SQLite::Statement too_old(db, R"(DELETE FROM events WHERE id IN (
      SELECT id FROM events INDEXED BY by_time WHERE milliseconds < ? LIMIT 200))");
  too_old.bind(1, 1000 * (now - retention.max_days * 86400));
  int removed = too_old.exec();
  const double bytes = db.execAndGet(
                             "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
                             "pragma_freelist_count, pragma_page_size")
                           .getDouble();
  if (removed == 0 && bytes > retention.max_megabytes * 1e6) {
    const double share = 1 - retention.max_megabytes * 1e6 / bytes;
    const double span = db.execAndGet("SELECT (SELECT max(id) FROM events) - (SELECT min(id) FROM events)").getDouble();
    removed = db.exec(std::format("DELETE FROM events WHERE id IN (SELECT id FROM events ORDER BY id LIMIT {:.0f})",
                                  std::clamp(share * span / 2, 1.0, 200.0)));
  }
  if (removed > 0) db.exec("PRAGMA incremental_vacuum");
  return removed > 0;
}

}  // namespace stillwatch::service
