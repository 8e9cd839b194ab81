#include "stillwatch/pipeline/batch/bad_inputs.h"

#include <spdlog/spdlog.h>

#include <span>

#include "stillwatch/core/error.h"

namespace stillwatch::pipeline {

bool BadInputs::attempt(size_t input, const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const InputError& error) {
    failures_[input] = error.what();
    return false;
  }
}

std::vector<std::string> BadInputs::failures() const {
  std::vector<std::string> lines = failures_;
  std::erase(lines, "");
  return lines;
}

void BadInputs::skip() const {
  const std::vector<std::string> lines = failures();
  if (failures_.size() == 1) throw_if_any(lines);
  for (const std::string& line : lines) spdlog::warn("skipped: {}", line);
}

void throw_if_any(const std::vector<std::string>& failures) {
  if (failures.empty()) return;
  for (const std::string& failure : std::span(failures).first(failures.size() - 1)) spdlog::error("{}", failure);
  throw InputError("{}", failures.back());
}

}  // namespace stillwatch::pipeline
