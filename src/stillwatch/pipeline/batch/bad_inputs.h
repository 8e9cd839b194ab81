#pragma once

#include <functional>
#include <string>
#include <vector>

namespace stillwatch::pipeline {

/// Lets a job go on past the inputs that cannot be read, and keeps why they could not.
class BadInputs {
 public:
  explicit BadInputs(size_t inputs) : failures_(inputs) {}

  /// False if `read` throws an InputError. Threads may attempt different inputs at once.
  bool attempt(size_t input, const std::function<void()>& read);
  /// A line for each bad input, in their order.
  std::vector<std::string> failures() const;
  /// For a job that can do without some: warns of each, and throws only where a bad one is the only input.
  void skip() const;

 private:
  std::vector<std::string> failures_;
};

/// Throws the last failure as an InputError, if there is one, and logs the others.
void throw_if_any(const std::vector<std::string>& failures);

}  // namespace stillwatch::pipeline
