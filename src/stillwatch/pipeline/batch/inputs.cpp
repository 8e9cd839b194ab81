#include "stillwatch/pipeline/batch/inputs.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>

#include "stillwatch/media/inputs.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

fs::path common_prefix(const fs::path& one, const fs::path& other) {
  return std::ranges::fold_left(one.begin(), std::ranges::mismatch(one, other).in1, fs::path(), std::divides());
}

}  // namespace

std::vector<BatchInput> list_inputs(const std::vector<std::string>& arguments) {
  const fs::path here = fs::current_path();
  const auto in_full = [&](const fs::path& path) { return (here / path).lexically_normal(); };
  std::vector<BatchInput> inputs;
  std::optional<fs::path> top;
  for (int i = 0; i < std::ssize(arguments); ++i) {
    for (std::string& path : media::expand_inputs({arguments[i]})) inputs.push_back({i, std::move(path), {}});
    if (media::is_url(arguments[i])) continue;
    const bool is_folder = inputs.back().path != arguments[i];
    const fs::path folder = in_full(is_folder ? arguments[i] + "/" : arguments[i]).parent_path();
    top = common_prefix(top.value_or(folder), folder);
  }
  for (BatchInput& input : inputs) {
    input.name = top && !media::is_url(input.path) ? in_full(input.path).lexically_relative(*top).string()
                                                   : media::VideoSource(input.path).identity();
  }
  return inputs;
}

}  // namespace stillwatch::pipeline
