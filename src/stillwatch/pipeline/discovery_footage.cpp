#include "stillwatch/pipeline/discovery_footage.h"

#include <format>
#include <random>

#include "stillwatch/nets/store/checksum.h"
#include "stillwatch/pipeline/batch/fingerprint.h"

namespace stillwatch::pipeline {
namespace {

namespace fs = std::filesystem;

constexpr int kFootagePieces = 8;

}  // namespace

discover::Footage footage_of_file(const std::string& input, const std::string& settings) {
  return {input, fs::canonical(input),
          fingerprint_of(input, kFootagePieces) + '-' + nets::checksum_of(settings).substr(0, 8)};
}

discover::Footage footage_of_camera(const std::string& name) {
  std::random_device random;
  return {name, "", std::format("camera-{:08x}{:08x}", random(), random())};
}

bool is_still_there(const discover::Footage& footage) {
  return fs::is_regular_file(footage.path) && footage.key.starts_with(fingerprint_of(footage.path, kFootagePieces));
}

}  // namespace stillwatch::pipeline
