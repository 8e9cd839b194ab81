#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <filesystem>
#include <memory>

// The tables of events.sqlite.
namespace stillwatch::service {

/// For writing. Makes the file, or brings it to the present version; one of a later version is a NewerFormat.
std::unique_ptr<SQLite::Database> open_store(const std::filesystem::path& file);

/// Stands in for a file that is not there.
std::unique_ptr<SQLite::Database> empty_store();

/// Whether the file is to blame, and not the disk or the memory.
bool is_damage(const SQLite::Exception& error);

/// An event's record in a query on `events JOIN series`. One whose details were dropped is made up from its series.
inline constexpr const char* kRecordColumn = R"(iif(record <> '', record, json_set(json_patch(
    json_object('id', events.id, 'time', milliseconds / 1000.0, 'camera', camera, 'kind', kind),
    json_object('label', nullif(label, ''), 'zone', nullif(zone, ''), 'line', nullif(line, ''),
                'direction', nullif(direction, ''), 'state', nullif(state, ''), 'dwell', round(dwell, 1))),
    '$.alarms', json_array(), '$.snapshot', NULL)))";

/// The record of an event whose picture is gone.
inline constexpr const char* kRecordWithoutPicture =
    "iif(json_valid(record), json_set(record, '$.snapshot', NULL), '')";

}  // namespace stillwatch::service
