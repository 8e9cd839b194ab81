#include "stillwatch/service/names.h"

#include <algorithm>
#include <cctype>
#include <regex>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::service {

std::string id_of(const std::string& name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (!name.empty() && std::ranges::all_of(name, is_plain)) return name;
  std::string id;
  for (const char c : name) {
    if (is_plain(c)) {
      id += c;
    } else if (!id.empty() && id.back() != '_') {
      id += '_';
    }
  }
  return fmt::format("{}{}{}", id, id.empty() || id.back() == '_' ? "" : "_", nets::checksum_of(name).substr(0, 8));
}

Shard Shard::parse(const std::string& text) {
  std::smatch parts;
  const bool well_formed = std::regex_match(text, parts, std::regex(R"((\d{1,4})/(\d{1,4}))"));
  require(well_formed && std::stoi(parts[1]) < std::stoi(parts[2]), "--shard takes K/N, with K from 0 to N-1, not {}",
          text);
  return {std::stoi(parts[1]), std::stoi(parts[2])};
}

bool Shard::takes(const std::string& camera) const {
  const auto weight = [&](int shard) { return nets::checksum_of(fmt::format("{}/{}", shard, camera)); };
  const std::string own = weight(index);
  for (int other = 0; other < count; ++other) {
    if (weight(other) > own) return false;
  }
  return true;
}

}  // namespace stillwatch::service
