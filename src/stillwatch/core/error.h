#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace stillwatch {

/// A failure that the user can act on. Its text is one line that names the file or value, and the cause.
/// An option is named as in its struct's table, in backticks: `min_size`. The program shows that as its flag.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(std::format_string<Args...> text, Args&&... args)
      : std::runtime_error(std::format(text, std::forward<Args>(args)...)) {}
};

/// Options that are wrong whatever the input is. The program exits with status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// One input cannot be read. A job may go on with its other inputs.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be opened or read, which says nothing against what is in it.
class AccessError : public Error {
 public:
  using Error::Error;
};

/// A file was written by a later release. It is refused, and left as it is.
class NewerFormat : public Error {
 public:
  using Error::Error;
};

/// For the check() of option structs.
template <class... Args>
void require(bool valid, std::format_string<Args...> text, Args&&... args) {
  if (!valid) throw UsageError(text, std::forward<Args>(args)...);
}

}  // namespace stillwatch
