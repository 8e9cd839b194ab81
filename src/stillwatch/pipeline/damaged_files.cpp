#include "stillwatch/pipeline/damaged_files.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <format>

#include "stillwatch/core/error.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kDamagedMark = ".damaged-";

}  // namespace

fs::path set_aside(const fs::path& path, std::string_view cause, std::string_view remedy) {
  auto time = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  fs::path aside;
  std::error_code failure;
  do {
    aside = std::format("{}{}{:%Y%m%d-%H%M%S}", path.string(), kDamagedMark, time++);
  } while (fs::exists(aside, failure));
  fs::rename(path, aside, failure);
  if (failure) {
    spdlog::warn("{}. It cannot be set aside: {}. {}", cause, failure.message(), remedy);
    return {};
  }
  spdlog::warn("{}. It is set aside as {}. {}", cause, aside.string(), remedy);
  return aside;
}

bool load_or_set_aside(const fs::path& path, std::string_view remedy, const std::function<void()>& load) {
  try {
    load();
    return true;
  } catch (const NewerFormat&) {
    throw;
  } catch (const AccessError& error) {
    spdlog::warn("{}; going on without it", error.what());
  } catch (const fs::filesystem_error& error) {
    spdlog::warn("cannot read {}: {}; going on without it", path.string(), error.code().message());
  } catch (const Error& error) {
    set_aside(path, error.what(), remedy);
  }
  return false;
}

bool is_set_aside(const fs::path& path) { return path.filename().string().contains(kDamagedMark); }

}  // namespace stillwatch::pipeline
