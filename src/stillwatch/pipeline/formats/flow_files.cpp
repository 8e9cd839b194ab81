#include "stillwatch/pipeline/formats/flow_files.h"

#include <spdlog/spdlog.h>

#include <bit>
#include <cstdlib>
#include <format>
#include <fstream>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

static_assert(std::endian::native == std::endian::little, "Middlebury files are little-endian");

std::string name_of(int64_t number) { return std::format("{:06}.flo", number); }

}  // namespace

FlowFiles::FlowFiles(fs::path folder) : folder_(std::move(folder)) {
  std::error_code failure;
  fs::create_directories(folder_, failure);
  if (failure) throw Error("cannot write to {}: {}", folder_.string(), failure.message());
  std::string drafts = folder_ / ".stillwatch-XXXXXX";
  if (mkdtemp(drafts.data()) == nullptr) throw Error("cannot write to {}: {}", folder_.string(), last_system_error());
  drafts_ = drafts;
}

FlowFiles::~FlowFiles() {
  std::error_code ignored;
  fs::remove_all(drafts_, ignored);
}

void FlowFiles::add(const flow::Field& field) {
  const std::string name = name_of(++count_);
  std::ofstream file(drafts_ / name, std::ios::binary);
  const int32_t size[] = {field.width, field.height};
  file.write("PIEH", 4).write(reinterpret_cast<const char*>(size), sizeof size);
  row_.resize(2 * field.width);
  for (int y = 0; y < field.height; ++y) {
    for (int x = 0; x < field.width; ++x) {
      row_[2 * x] = field.u[field.index(x, y)];
      row_[2 * x + 1] = field.v[field.index(x, y)];
    }
    file.write(reinterpret_cast<const char*>(row_.data()), row_.size() * sizeof(float));
  }
  file.close();
  if (!file) throw Error("cannot write {}: {}", (folder_ / name).string(), last_system_error());
}

void FlowFiles::commit() {
  for (int64_t number = 1; number <= count_; ++number) {
    const fs::path path = folder_ / name_of(number);
    std::error_code failure;
    fs::rename(drafts_ / name_of(number), path, failure);
    if (failure) throw Error("cannot write {}: {}", path.string(), failure.message());
  }
  if (const fs::path next = folder_ / name_of(count_ + 1); fs::exists(next)) {
    spdlog::warn("{} and the files after it are from an earlier run", next.string());
  }
}

}  // namespace stillwatch::pipeline
