#include "stillwatch/service/store/event_store.h"

#include <SQLiteCpp/VariadicBind.h>
#include <spdlog/spdlog.h>
#include <sqlite3.h>
#include <unistd.h>

#include <climits>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/pipeline/damaged_files.h"
#include "stillwatch/service/store/memory_parts.h"
#include "stillwatch/service/store/salvage.h"
#include "stillwatch/service/store/schema.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

constexpr int64_t kPageBytes = 4096;
/// What a transaction may add to the tables and indexes, besides its pictures.
constexpr int64_t kSpareBytes = 12 * kPageBytes;

template <class... Values>
int execute(SQLite::Database& database, const char* sql, const Values&... values) {
  SQLite::Statement statement(database, sql);
  SQLite::bind(statement, values...);
  return statement.exec();
}

/// The bytes are its last parameter.
template <class... Values>
void execute_with_bytes(SQLite::Database& database, const char* sql, std::string_view bytes, const Values&... values) {
  SQLite::Statement statement(database, sql);
  SQLite::bind(statement, values...);
  statement.bindNoCopy(sizeof...(Values) + 1, static_cast<const void*>(bytes.data()), static_cast<int>(bytes.size()));
  statement.exec();
}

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

bool has_snapshot(SQLite::Database& database, int64_t id) {
  return database.execAndGet(std::format("SELECT count(*) FROM snapshots WHERE id = {}", id)).getInt() != 0;
}

void replace_portrait(SQLite::Database& database, int track, int64_t before, int64_t after) {
  execute(database, R"(UPDATE events SET snapshot = ? WHERE snapshot = ? AND record ->> 'track' = ?
                       AND NOT (SELECT alarm FROM series WHERE id = events.series))",
          after, before, track);
  execute(database, "DELETE FROM snapshots WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM events WHERE snapshot = ?1)",
          before);
}

int64_t bytes_needed_by(const std::vector<Moment>& moments, const Checkpoint& checkpoint) {
  int64_t bytes = kSpareBytes;
  for (const Moment& moment : moments) {
    bytes += 1000 * std::ssize(moment.events);
    for (const auto& jpeg : std::set(std::from_range, moment.snapshots)) bytes += jpeg ? std::ssize(*jpeg) : 0;
  }
  for (const auto& [camera, memory] : checkpoint.cameras) {
    for (const auto& [part, content] : parts_of(memory)) bytes += std::ssize(content);
  }
  return bytes;
}

}  // namespace

EventStore::EventStore(fs::path file, std::function<void()> reopened)
    : file_(std::move(file)), reopened_(std::move(reopened)), room_(file_) {
  try {
    // SQLite would take it for a new one, and give the same ids again.
    if (std::error_code absent; fs::file_size(file_, absent) == 0) replace_damaged("it is empty");
    with_recovery(0, [&] { database(); });
  } catch (const SQLite::Exception& error) {
    spdlog::debug("cannot open {}: {}", file_.string(), error.what());  // The first write will say so.
  }
}

EventStore::~EventStore() = default;

SQLite::Database& EventStore::database() {
  if (database_) return *database_;
  trimmer_.reset();
  database_ = open_store(file_);
  trimmer_.emplace(*database_);
  // The log keeps its size, so that it can be used again when the disk is full.
  database_->exec(std::format("PRAGMA wal_autocheckpoint = {}; PRAGMA journal_size_limit = {}",
                              room_.headroom() / 4 / kPageBytes, room_.headroom() / 2));
  room_.reserve();
  reopened_();
  return *database_;
}

void EventStore::replace_damaged(const std::string& cause) {
  trimmer_.reset();
  database_.reset();
  const bool can_rename = access(fs::absolute(file_).parent_path().c_str(), W_OK) == 0;
  if (!can_rename) throw SQLite::Exception(cause + ", and its folder cannot be written", SQLITE_READONLY);
  const fs::path aside =
      pipeline::set_aside(file_, std::format("{} is damaged: {}", file_.string(), cause),
                          "Events go to a new file; the .recover command of sqlite3 may get more out of the old one.");
  if (aside.empty()) throw SQLite::Exception(cause, SQLITE_READONLY);
  std::error_code absent;
  fs::rename(file_.string() + "-wal", aside.string() + "-wal", absent);
  fs::remove(file_.string() + "-shm", absent);
  portraits_.clear();
  saved_ = {};
  has_saved_outputs_ = false;
  salvage(aside, database());
  fs::remove(aside.string() + "-shm", absent);
  if (fs::file_size(aside.string() + "-wal", absent) == 0) fs::remove(aside.string() + "-wal", absent);
  reopened_();
}

// A file that grew in the log, but could not on the disk, could never be written to again.
void EventStore::limit_growth(bool limited) {
  database().exec(
      std::format("PRAGMA max_page_count = {}",
                  limited ? std::clamp<int64_t>(room_.most_store_bytes() / kPageBytes, 1, INT_MAX) : INT_MAX));
}

void EventStore::with_recovery(int64_t bytes, const std::function<void()>& work) {
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    const int code = error.getErrorCode() & 0xFF;
    if (is_damage(error)) {
      replace_damaged(error.what());
    } else if (code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
      room_.release_if_full();
      limit_growth(false);
      database().tryExec("PRAGMA wal_checkpoint(RESTART)");
      // Events go only from a store that is large enough to be what has filled the disk.
      const bool events_too = room_.store_bytes() > room_.headroom();
      const auto room = [&] { return room_.most_store_bytes() - trimmer_->used_bytes(); };
      while (bytes > 0 && room() < bytes && trimmer_->make_room(events_too)) shed_ = true;
    } else {
      if (code == SQLITE_READONLY) database_.reset();  // It may be writable the next time that it is opened.
      throw;
    }
  }
  work();
}

std::vector<Announcement> EventStore::add(const std::vector<Moment>& moments, const Checkpoint& checkpoint, double now,
                                          double steady) {
  std::vector<Announcement> announcements;
  with_recovery(bytes_needed_by(moments, checkpoint), [&] {
    limit_growth(true);
    SQLite::Transaction transaction(database(), SQLite::TransactionBehavior::IMMEDIATE);
    int64_t id = database().execAndGet("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").getInt64();
    trimmer_->note_clock(now, steady - steady_.value_or(steady), retention_, id + 1);
    Portraits portraits = portraits_;
    announcements.clear();
    for (const Moment& moment : moments) insert(moment, id, portraits, announcements);
    save(checkpoint);
    transaction.commit();
    portraits_ = std::move(portraits);
  });
  room_.reserve();
  steady_ = steady;
  for (const auto& [camera, memory] : checkpoint.cameras) saved_.cameras[camera] = memory;
  saved_.outputs = checkpoint.outputs;
  has_saved_outputs_ = true;
  return announcements;
}

void EventStore::insert(const Moment& moment, int64_t& id, Portraits& portraits,
                        std::vector<Announcement>& announcements) {
  SQLite::Database& db = database();
  std::map<const std::string*, int64_t> stored;
  for (const auto& [i, event] : std::views::enumerate(moment.events)) {
    ++id;
    const std::string* jpeg = i < std::ssize(moment.snapshots) ? moment.snapshots[i].get() : nullptr;
    if (jpeg != nullptr && stored.emplace(jpeg, id).second)
      execute_with_bytes(db, "INSERT INTO snapshots VALUES (?,?)", *jpeg, id);
    int64_t snapshot = jpeg != nullptr ? stored[jpeg] : 0;
    if (event.object && event.object->track) {
      const TrackKey track(event.camera, *event.object->track);
      const int64_t before = portraits[track];
      if (snapshot == 0 && has_snapshot(db, before)) snapshot = before;
      if (before != 0 && snapshot != 0 && snapshot != before) replace_portrait(db, track.second, before, snapshot);
      portraits[track] = snapshot;
      if (event.kind == events::Kind::left) portraits.erase(track);
    }
    announcements.push_back(Announcement::of(event, id, snapshot != 0));
    execute(db, "INSERT INTO events VALUES (?,?,?,iif(?,?,NULL),nullif(?,0),?)", id, series_of(db, event),
            int64_t{std::llround(event.time * 1000)}, event.dwell ? 1 : 0, event.dwell.value_or(0), snapshot,
            announcements.back().record);
  }
}

void EventStore::save(const Checkpoint& checkpoint) {
  SQLite::Database& db = database();
  for (const auto& [camera, memory] : checkpoint.cameras) {
    std::map<int, std::string_view> before;
    if (saved_.cameras.contains(camera)) {
      before = parts_of(saved_.cameras[camera]);
    } else {
      execute(db, "DELETE FROM memories WHERE camera = ?", camera);
    }
    for (const auto& [part, content] : parts_of(memory)) {
      if (const auto was = before.extract(part); !was || was.mapped() != content)
        execute_with_bytes(db, "REPLACE INTO memories VALUES (?,?,?)", content, camera, part);
    }
    for (const auto& [part, content] : before)
      execute(db, "DELETE FROM memories WHERE camera = ? AND part = ?", camera, part);
  }
  if (has_saved_outputs_ && checkpoint.outputs == saved_.outputs) return;
  db.exec("DELETE FROM outputs");
  for (const auto& [name, id] : checkpoint.outputs) execute(db, "INSERT INTO outputs VALUES (?,?)", name, id);
}

bool EventStore::trim() {
  bool more = false;
  with_recovery(0, [&] {
    limit_growth(false);
    const double most_bytes = retention_.max_megabytes * 1e6;
    more = trimmer_->remove_old(retention_);
    if (!more && trimmer_->shrink_to(most_bytes)) more = shed_ = true;
    const int64_t used = trimmer_->used_bytes();
    const int64_t unused = trimmer_->free_bytes();
    if (!more) oversized_ = static_cast<double>(used) > most_bytes;
    // On a disk that is nearly full the file keeps its room, or whatever has filled the disk would take that too.
    if (unused > 0 && (static_cast<double>(used + unused) > most_bytes || room_.available() > 2 * room_.headroom())) {
      database().exec(std::format("PRAGMA incremental_vacuum({})", room_.available() < room_.headroom() / 8 ? 4 : 64));
      more = more || trimmer_->free_bytes() < unused;
      if (trimmer_->free_bytes() == 0) database().tryExec("PRAGMA wal_checkpoint(PASSIVE)");
    }
  });
  room_.reserve();
  return more;
}

Reach EventStore::reach() {
  Reach reach;
  with_recovery(0, [&] {
    database();
    reach = trimmer_->reach();
  });
  return reach;
}

}  // namespace stillwatch::service
