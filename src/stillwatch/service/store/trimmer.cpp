#include "stillwatch/service/store/trimmer.h"

#include <SQLiteCpp/VariadicBind.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <format>

#include "stillwatch/service/store/schema.h"

namespace stillwatch::service {
namespace {

constexpr double kDay = 86400;
constexpr int kEventsAtOnce = 200;
constexpr int kPicturesAtOnce = 8;
/// Of the limit on size. Details go before pictures fall under the first. Counts and alarms alone may pass the limit,
/// and the newest pictures then keep the second.
constexpr double kShareOfPictures = 0.25;
constexpr double kLeastShareOfPictures = 0.05;
constexpr const char* kOrdinarySeries = "(SELECT id FROM series WHERE NOT alarm)";

std::optional<double> number_from(SQLite::Database& database, const std::string& query) {
  SQLite::Statement row(database, query);
  if (!row.executeStep() || row.isColumnNull(0)) return std::nullopt;
  return row.getColumn(0).getDouble();
}

}  // namespace

void Trimmer::note_clock(double now, double elapsed, const Retention& retention, int64_t next_id) {
  const double jump = now - number_from(database_, "SELECT clock FROM totals").value_or(now - elapsed) - elapsed;
  if (std::abs(jump) > std::max(3600.0, retention.max_days * kDay / 30)) {
    spdlog::info("the clock is {:+.1f} days from when events were last stored; that does not count towards their age",
                 jump / kDay);
    SQLite::Statement epoch(database_,
                            "REPLACE INTO epochs SELECT ?, ?, shift + ? FROM epochs ORDER BY first_id DESC LIMIT 1");
    SQLite::bind(epoch, next_id, now, jump);
    epoch.exec();
  }
  database_.exec(std::format("UPDATE totals SET clock = {}", now));
}

bool Trimmer::remove_old(const Retention& retention) {
  // The oldest epoch takes all ids before its own, and has no lower bound in time.
  database_.exec(R"(DELETE FROM epochs WHERE first_id < (SELECT max(first_id) FROM epochs
                    WHERE first_id <= (SELECT min(id) FROM events)))");
  SQLite::Statement epoch(database_, R"(
      SELECT iif(lag(first_id) OVER in_turn IS NULL, -1e15, began - 3600),
             (SELECT clock FROM totals) + shift - (SELECT shift FROM epochs ORDER BY first_id DESC LIMIT 1),
             first_id, coalesce(lead(first_id) OVER in_turn, 1e18)
      FROM epochs WINDOW in_turn AS (ORDER BY first_id))");
  std::vector<std::string> conditions;
  while (epoch.executeStep() && !epoch.isColumnNull(1)) {
    conditions.push_back(std::format("milliseconds >= {:.0f} AND milliseconds < {:.0f} AND id >= {} AND id < {}",
                                     1000 * epoch.getColumn(0).getDouble(),
                                     1000 * (epoch.getColumn(1).getDouble() - retention.max_days * kDay),
                                     epoch.getColumn(2).getInt64(), epoch.getColumn(3).getInt64()));
  }
  epoch.reset();
  return std::ranges::any_of(conditions, [&](const std::string& too_old) {
    return database_.exec(std::format(
               "DELETE FROM events WHERE id IN (SELECT id FROM events INDEXED BY by_time WHERE {} LIMIT {})", too_old,
               kEventsAtOnce)) > 0;
  });
}

bool Trimmer::shrink_to(double most_bytes) {
  const double excess = static_cast<double>(used_bytes()) - most_bytes;
  if (excess <= 0) return false;
  const double pictures = number_from(database_, "SELECT picture_bytes FROM totals").value_or(0);
  const auto down_to = [&](double share) { return remove_pictures(std::min(excess, pictures - share * most_bytes)); };
  return down_to(kShareOfPictures) || remove_details() || down_to(kLeastShareOfPictures);
}

bool Trimmer::make_room(bool events_too) {
  constexpr double kBytes = 64 << 10;
  const auto remove_events = [&](const std::string& which) {
    return database_.exec(
               std::format("DELETE FROM events WHERE id IN (SELECT id FROM events WHERE {} ORDER BY id LIMIT {})",
                           which, kEventsAtOnce)) > 0;
  };
  if (!events_too) return remove_pictures(kBytes);
  return shrink_to(static_cast<double>(used_bytes()) - kBytes) ||
         remove_events(std::format("+series IN {}", kOrdinarySeries)) || remove_pictures(kBytes) || remove_events("1");
}

std::optional<int64_t> Trimmer::oldest_ordinary_picture() {
  SQLite::Statement row(database_, std::format(R"(
      SELECT id, EXISTS (SELECT 1 FROM events JOIN series ON series.id = events.series WHERE snapshot = snapshots.id AND alarm)
      FROM snapshots WHERE id >= {} ORDER BY id)",
                                               ordinary_from_));
  while (row.executeStep()) {
    ordinary_from_ = row.getColumn(0).getInt64();
    if (row.getColumn(1).getInt() == 0) return ordinary_from_;
  }
  return std::nullopt;
}

bool Trimmer::remove_pictures(double bytes) {
  if (bytes <= 0) return false;
  SQLite::Transaction transaction(database_, SQLite::TransactionBehavior::IMMEDIATE);
  const int64_t resume_at = oldest_ordinary_picture().value_or(ordinary_from_);
  int removed = 0;
  for (; bytes > 0 && removed < kPicturesAtOnce; ++removed) {
    const std::optional<int64_t> ordinary = oldest_ordinary_picture();
    ordinary_from_ = resume_at;  // The transaction may yet fail.
    const std::optional<double> id =
        ordinary ? std::optional<double>(*ordinary) : number_from(database_, "SELECT min(id) FROM snapshots");
    if (!id) break;
    bytes -= number_from(database_, std::format("DELETE FROM snapshots WHERE id = {:.0f} RETURNING length(jpeg)", *id))
                 .value_or(0);
    database_.exec(std::format("UPDATE events SET snapshot = NULL, record = {} WHERE snapshot = {:.0f}",
                               kRecordWithoutPicture, *id));
  }
  transaction.commit();
  return removed > 0;
}

bool Trimmer::remove_details() {
  SQLite::Transaction transaction(database_, SQLite::TransactionBehavior::IMMEDIATE);
  // The newest are spared, since outputs and the page are about to read them.
  const std::string next = std::format(R"(SELECT id FROM events WHERE id > (SELECT thinned_to FROM totals)
      AND id < (SELECT max(id) FROM events) - {0} ORDER BY id LIMIT {0})",
                                       kEventsAtOnce);
  const std::optional<double> last = number_from(database_, std::format("SELECT max(id) FROM ({})", next));
  if (!last) return false;
  // SQLite joins pages when rows are deleted, and not when they shrink.
  database_.exec(std::format(R"(
      CREATE TEMP TABLE thin AS SELECT id, series, milliseconds, dwell, NULL, '' FROM events
          WHERE id IN ({}) AND +series IN {};
      DELETE FROM events WHERE id IN (SELECT id FROM thin);
      INSERT INTO events SELECT * FROM thin;
      DROP TABLE thin;
      UPDATE totals SET thinned_to = {:.0f})",
                             next, kOrdinarySeries, *last));
  transaction.commit();
  return true;
}

int64_t Trimmer::used_bytes() const {
  return database_.execAndGet("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").getInt64() -
         free_bytes();
}

int64_t Trimmer::free_bytes() const {
  return database_.execAndGet("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")
      .getInt64();
}

Reach Trimmer::reach() {
  const auto time_of_first = [&](const std::string& condition) {
    return number_from(database_,
                       std::format("SELECT milliseconds / 1000.0 FROM events WHERE {} ORDER BY id LIMIT 1", condition));
  };
  const std::optional<int64_t> ordinary = oldest_ordinary_picture();
  return {time_of_first("1"), time_of_first("id > (SELECT thinned_to FROM totals)"),
          ordinary ? time_of_first(std::format("snapshot = {}", *ordinary)) : std::nullopt,
          time_of_first("snapshot = (SELECT min(id) FROM snapshots)")};
}

}  // namespace stillwatch::service
