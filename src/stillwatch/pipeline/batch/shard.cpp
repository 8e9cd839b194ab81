#include "stillwatch/pipeline/batch/shard.h"

#include <format>
#include <regex>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::pipeline {

Shard Shard::parse(const std::string& text) {
  std::smatch parts;
  const bool well_formed = std::regex_match(text, parts, std::regex(R"((\d{1,4})/(\d{1,4}))"));
  require(well_formed && std::stoi(parts[1]) < std::stoi(parts[2]), "--shard takes K/N, with K from 0 to N-1, not {}",
          text);
  return {std::stoi(parts[1]), std::stoi(parts[2])};
}

bool Shard::takes(const std::string& name) const {
  if (count == 1) return true;
  const auto weight = [&](int shard) { return nets::checksum_of(std::format("{}/{}", shard, name)); };
  const std::string own = weight(index);
  for (int other = 0; other < count; ++other) {
    if (weight(other) > own) return false;
  }
  return true;
}

}  // namespace stillwatch::pipeline
