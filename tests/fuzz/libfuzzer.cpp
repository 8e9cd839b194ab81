// With no arguments, lists the targets. Otherwise the last is the folder of a corpus, which is named as its target and
// gets that target's seeds; or a file in such a folder, to run it again.

#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>
#include <print>

#include "stillwatch/core/files.h"
#include "targets.h"

namespace {

stillwatch::fuzz::Target chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  using namespace stillwatch;
  spdlog::set_level(spdlog::level::off);
  const std::filesystem::path given = (*argv)[*argc - 1];
  const bool is_corpus = std::filesystem::is_directory(given);
  const std::vector<fuzz::Target> targets = fuzz::all_targets();
  const std::string name = (is_corpus ? given : given.parent_path()).filename();
  const auto found = std::ranges::find(targets, name, &fuzz::Target::name);
  if (found == targets.end()) {
    for (const fuzz::Target& target : targets) std::print("{}\n", target.name);
    std::exit(*argc == 1 ? 0 : 2);
  }
  chosen = *found;
  if (!is_corpus) return 0;
  int number = 0;
  for (const std::string& seed : seeds_of(chosen)) write_file(given / std::format("seed-{}", ++number), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  run(chosen, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
