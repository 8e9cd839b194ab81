#include "stillwatch/service/store/store_reader.h"

#include <unistd.h>

#include <algorithm>
#include <format>

#include "stillwatch/core/text.h"
#include "stillwatch/service/store/schema.h"

namespace stillwatch::service {
namespace {

std::unique_ptr<SQLite::Database> open_to_read(const std::filesystem::path& file) {
  if (std::error_code unknown; !std::filesystem::exists(file, unknown) && !unknown) return empty_store();
  // Without its log, SQLite reads a file in a folder that cannot be written only if it is told that none will come.
  const bool is_frozen = access(std::filesystem::absolute(file).parent_path().c_str(), W_OK) != 0 &&
                         access((file.string() + "-wal").c_str(), F_OK) != 0;
  const std::string address = std::format("file:{}?immutable={:d}", join(file.string(), "", "%{:02x}"), is_frozen);
  return std::make_unique<SQLite::Database>(address, SQLite::OPEN_READONLY | SQLite::OPEN_NOMUTEX | SQLite::OPEN_URI,
                                            2000);
}

}  // namespace

StoreReader::StoreReader(const std::filesystem::path& file) : database_(open_to_read(file)) {}

std::vector<const StoreReader::Series*> StoreReader::series(const EventFilter& filter) {
  SQLite::Statement row(*database_, std::format("SELECT id, alarm, {} FROM series WHERE id > {} ORDER BY id",
                                                join(kFacets, ", "), series_.empty() ? 0 : series_.back().id));
  while (row.executeStep()) {
    Series added{row.getColumn(0).getInt64(), row.getColumn(1).getInt() != 0};
    for (int column = 2; column < row.getColumnCount(); ++column)
      added.facets.push_back(row.getColumn(column).getString());
    series_.push_back(std::move(added));
  }
  std::vector<const Series*> passing;
  for (const Series& one : series_) {
    if (filter.alarm.value_or(one.alarm) == one.alarm) passing.push_back(&one);
  }
  for (size_t facet = 0; facet < kFacets.size(); ++facet) {
    const auto wanted = filter.values.find(kFacets[facet]);
    if (wanted == filter.values.end()) continue;
    std::erase_if(passing,
                  [&](const Series* one) { return !std::ranges::contains(wanted->second, one->facets[facet]); });
  }
  return passing;
}

}  // namespace stillwatch::service
