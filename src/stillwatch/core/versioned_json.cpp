#include "stillwatch/core/versioned_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "stillwatch/core/error.h"

namespace stillwatch {

void read_versioned_json(std::string_view text, const std::filesystem::path& file, int newest,
                         const std::function<void(const Json&)>& read) {
  try {
    check_json_bounds(text);
    const Json saved = Json::parse(text);
    if (const double version = saved.at("version"); version > newest) {
      throw NewerFormat("it was written by a newer Stillwatch, in version {}; this one reads up to {}", version,
                        newest);
    }
    read(saved);
  } catch (const Json::parse_error& error) {
    throw Error("{}: it is damaged at line {}", file.string(),
                1 + std::ranges::count(text.substr(0, error.byte), '\n'));
  } catch (const Json::exception& error) {
    throw Error("{}: it is damaged: {}", file.string(), error.what());  // These name only keys and types.
  } catch (const NewerFormat& error) {
    throw NewerFormat("{}: {}", file.string(), error.what());
  } catch (const Error& error) {
    throw Error("{}: {}", file.string(), error.what());
  }
}

}  // namespace stillwatch
