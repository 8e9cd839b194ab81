#include "stillwatch/service/store/store_reader.h"

#include <algorithm>
#include <format>

#include "stillwatch/core/text.h"

namespace stillwatch::service {

StoreReader::StoreReader(const std::filesystem::path& file)
    : database_(file.string(), SQLite::OPEN_READONLY | SQLite::OPEN_NOMUTEX, 2000) {}

std::vector<const StoreReader::Series*> StoreReader::series(const EventFilter& filter) {
  SQLite::Statement row(database_, std::format("SELECT id, alarm, {} FROM series WHERE id > {} ORDER BY id",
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
