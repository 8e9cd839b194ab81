#include "stillwatch/pipeline/batch/shard.h"

#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::pipeline {

Shard Shard::parse(const std::string& text) {
  const auto number = [](std::string_view digits) {
    const bool valid = !digits.empty() && digits.size() <= 4 && digits.find_first_not_of("0123456789") == digits.npos;
    return valid ? std::stoi(std::string(digits)) : -1;
  };
  const size_t slash = text.find('/');
  const Shard shard{number(text.substr(0, slash)), number(text.substr(slash + 1))};
  require(shard.index >= 0 && shard.index < shard.count, "`shard` takes K/N, with K from 0 to N-1, not {}", text);
  return shard;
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
