#include "stillwatch/service/store/salvage.h"

#include <spdlog/spdlog.h>
#include <sqlite3.h>

#include <format>

#include "stillwatch/core/timing.h"
#include "stillwatch/events/clock.h"
#include "stillwatch/service/store/schema.h"

namespace stillwatch::service {
namespace {

/// New events wait meanwhile.
constexpr double kSalvageSeconds = 10;

/// Copies rows until the query meets the damage. Returns how many were new.
int64_t copy_rows(SQLite::Database& from, const std::string& query, SQLite::Database& to, const char* insertion,
                  double deadline) {
  int64_t copied = 0;
  try {
    SQLite::Statement row(from, query);
    SQLite::Statement insert(to, insertion);
    while (wall_seconds() < deadline && row.executeStep()) {
      insert.reset();
      insert.clearBindings();
      for (int i = 0; i < row.getColumnCount(); ++i) {
        const SQLite::Column value = row.getColumn(i);
        if (value.isInteger()) insert.bind(i + 1, value.getInt64());
        if (value.isFloat()) insert.bind(i + 1, value.getDouble());
        if (value.isText()) insert.bind(i + 1, value.getString());
        if (value.isBlob()) insert.bind(i + 1, value.getBlob(), value.getBytes());
      }
      copied += insert.exec();
    }
  } catch (const SQLite::Exception& error) {
    spdlog::debug("salvaging stopped: {}", error.what());
  }
  return copied;
}

}  // namespace

void salvage(const std::filesystem::path& damaged, SQLite::Database& store) {
  store.exec(std::format("INSERT INTO sqlite_sequence VALUES ('events', {:.0f})", 1000 * events::clock_now()));
  try {
    SQLite::Database old(damaged.string(), SQLite::OPEN_READONLY);
    sqlite3_db_config(old.getHandle(), SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1,
                      nullptr);  // It then reads a file that is cut short.
    const double deadline = wall_seconds() + kSalvageSeconds;
    const auto copy = [&](const std::string& query, const char* insertion) {
      return copy_rows(old, query, store, insertion, deadline);
    };
    SQLite::Transaction transaction(store);
    copy("SELECT * FROM series", "INSERT OR IGNORE INTO series VALUES (?,?,?,?,?,?,?,?,?)");
    copy("SELECT * FROM outputs", "INSERT OR IGNORE INTO outputs VALUES (?,?)");
    copy("SELECT * FROM memories", "INSERT OR IGNORE INTO memories VALUES (?,?,?)");
    copy("SELECT * FROM epochs", "REPLACE INTO epochs VALUES (?,?,?)");
    copy("SELECT thinned_to, clock FROM totals", "UPDATE totals SET thinned_to = ?, clock = ?");
    int64_t events = 0;
    for (const char* order : {"DESC", "ASC"}) {
      events += copy(std::format("SELECT id, series, milliseconds, dwell, {} FROM events ORDER BY id {}",
                                 kRecordWithoutPicture, order),
                     "INSERT OR IGNORE INTO events SELECT ?1, ?2, ?3, ?4, NULL, ?5 FROM series WHERE id = ?2");
    }
    transaction.commit();
    spdlog::info("{} events could still be read, and are kept without their pictures", events);
  } catch (const SQLite::Exception& error) {
    spdlog::warn("no events could be kept: {}", error.what());
  }
}

}  // namespace stillwatch::service
