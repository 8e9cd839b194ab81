#include "stillwatch/service/names.h"

#include <algorithm>
#include <cctype>
#include <format>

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
  return std::format("{}{}{}", id, id.empty() || id.back() == '_' ? "" : "_", nets::checksum_of(name).substr(0, 8));
}

}  // namespace stillwatch::service
