#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/fit/head.h"

namespace stillwatch::discover {

/// The name that drops what it is given to.
inline constexpr std::string_view kIgnore = "ignore";

/// Tells which of the user's names a view has, if any.
class Recogniser {
 public:
  /// Knows no names.
  Recogniser() = default;
  explicit Recogniser(const TensorFile& file);

  /// kIgnore may be among them.
  const std::vector<std::string>& names() const { return names_; }
  /// An index into names(), or nothing for the unfamiliar.
  std::optional<int> recognise(std::span<const float> descriptor) const;

 private:
  std::vector<std::string> names_;
  fit::Head head_;
};

}  // namespace stillwatch::discover
