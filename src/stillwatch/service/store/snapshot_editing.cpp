#include "stillwatch/service/store/snapshot_editing.h"

#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/service/store/schema.h"

namespace stillwatch::service {

void edit_snapshots(const std::filesystem::path& store, const std::set<std::string>& cameras,
                    const std::function<std::string(const std::string&, const std::string&)>& change) {
  const std::unique_ptr<SQLite::Database> database = open_store(store);
  // A crash may undo the last changes, and the wipe is then not reported as done.
  database->exec("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
  SQLite::Statement next(*database, R"(SELECT snapshot, camera FROM events JOIN series ON series.id = events.series
                                       WHERE snapshot > ? ORDER BY snapshot LIMIT 1)");
  SQLite::Statement update(*database, "UPDATE snapshots SET jpeg = ? WHERE id = ?");
  for (int64_t id = 0; next.bind(1, id), next.executeStep();) {
    id = next.getColumn(0).getInt64();
    const std::string camera = next.getColumn(1).getString();
    next.reset();
    if (!cameras.contains(camera)) continue;
    const std::string jpeg =
        database->execAndGet(std::format("SELECT (SELECT jpeg FROM snapshots WHERE id = {})", id)).getString();
    const std::string changed = jpeg.empty() ? jpeg : change(camera, jpeg);
    if (changed == jpeg) continue;
    update.bind(1, static_cast<const void*>(changed.data()), static_cast<int>(changed.size()));
    update.bind(2, id);
    update.exec();
    update.reset();
  }
  next.reset();
  // Pictures that were removed earlier may linger in free pages, and in the log.
  database->exec("PRAGMA incremental_vacuum");
  if (database->execAndGet("PRAGMA wal_checkpoint(TRUNCATE)").getInt() != 0)
    throw Error("the store was too busy to finish; wipe again");
}

}  // namespace stillwatch::service
