#include "stillwatch/pipeline/formats/located_file.h"

#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/image/annotation.h"
#include "stillwatch/image/blanking.h"
#include "stillwatch/pipeline/formats/results_file.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

bool is_image(const std::string& extension) {
  return std::set<std::string>{".bmp", ".jpeg", ".jpg", ".png", ".webp"}.contains(extension);
}

}  // namespace

bool LocatedFile::shows_pictures(const fs::path& path) {
  return extension_of(path) == ".mp4" || is_image(extension_of(path));
}

void LocatedFile::check(const fs::path& path, const std::vector<std::string>& inputs) {
  const std::string extension = extension_of(path);
  std::ostream nowhere(nullptr);
  require(shows_pictures(path) || text_format(extension, {}, nowhere),
          "`output` {}: the name must end in .jsonl, .csv, .txt (MOT), .json (COCO), .mp4, .jpg or .png, or in / for a "
          "folder",
          path.string());
  require(inputs.size() == 1 || !(is_image(extension) || extension == ".txt"),
          "`output` {} holds the results of one input, not of {}", path.string(), inputs.size());
  std::error_code absent;
  for (const std::string& input : inputs) {
    require(!fs::equivalent(input, path, absent), "`output` {} would replace an input", path.string());
  }
}

LocatedFile::LocatedFile(const fs::path& path, const Locator& locator)
    : file_(path),
      extension_(extension_of(path)),
      frame_seconds_(1 / locator.options().rate),
      privacy_(locator.options().setup.layout.privacy) {
  if (extension_ == ".mp4") {
    video_ = std::make_unique<media::VideoWriter>(file_, locator.options().read.threads);
    return;
  }
  stream_.open(file_.draft(), std::ios::binary);
  const detect::Detector* detector = locator.detector();
  text_ = text_format(extension_, detector != nullptr ? detector->labels() : std::vector<std::string>(), stream_);
}

void LocatedFile::add(const Located& located, const image::Picture* picture) {
  if (text_) {
    text_->add(located);
    if (!stream_) throw Error("cannot write {}: {}", file_.path().string(), last_system_error());
  } else {
    image_ = image::annotated(*picture, located.objects, located.size);
    image::blank(image_, privacy_);
  }
  if (video_) {
    const bool continues = previous_ && previous_->input == located.input && previous_->time < located.time;
    if (previous_) video_time_ += continues ? located.time - previous_->time : frame_seconds_;
    video_->add(image_, video_time_, frame_seconds_);
  }
  previous_ = located;
}

void LocatedFile::finish(bool complete) {
  if (!complete && !previous_) return;
  if (video_) {
    video_->finish();
  } else {
    if (text_) {
      text_->finish();
    } else if (image_.empty()) {
      throw Error("cannot write {}: no frame was reported", file_.path().string());
    } else {
      stream_ << media::encode_image(image_, extension_);
    }
    stream_.close();
    if (!stream_) throw Error("cannot write {}: {}", file_.path().string(), last_system_error());
  }
  commit_results(file_, complete);
}

}  // namespace stillwatch::pipeline
