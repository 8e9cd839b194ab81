#include "stillwatch/service/teaching/frame_file.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/core/error.h"
#include "stillwatch/core/tensor_file.h"
#include "stillwatch/image/blanking.h"
#include "stillwatch/image/masked_picture.h"
#include "stillwatch/media/writer.h"
#include "stillwatch/pipeline/damaged_files.h"
#include "stillwatch/service/cameras/view.h"

namespace stillwatch::service {
namespace {

constexpr FileFormat kFormat{"gathered frame", 1};
constexpr Size kMiniature{128, 72};
const Shape kMiniatureShape = {kMiniature.height, kMiniature.width, 3};
// The model will judge frames straight from the camera, so what it learns from must be close to those.
constexpr int kSide = 1920;
constexpr int kQuality = 92;

std::vector<uint8_t> encoded(const image::Frame& frame) {
  const std::string jpeg = media::encode_image(view_of(*frame.picture, {}, kSide), ".jpg", kQuality);
  return {jpeg.begin(), jpeg.end()};
}

image::Frame decoded(const TensorFile& file, const std::string& name, double time) {
  cv::Mat pixels = cv::imdecode(file.values<uint8_t>(name), cv::IMREAD_COLOR);
  if (pixels.empty()) throw Error("{} is damaged", file.path().string());
  cv::cvtColor(pixels, pixels, cv::COLOR_BGR2RGB);
  return {.time = time, .picture = image::picture_of(pixels)};
}

void read_or_set_aside(const std::filesystem::path& file, const std::function<void(const TensorFile&)>& read) {
  std::error_code unknown;
  if (!std::filesystem::exists(file, unknown) ||
      !pipeline::load_or_set_aside(file, "Teaching goes on without this frame.",
                                   [&] { read(TensorFile(file, kFormat)); }))
    throw InputError("{} is damaged or missing", file.string());
}

}  // namespace

void write_frame(const std::filesystem::path& file, const scene::FramePair& pair) {
  TensorFileWriter writer(kFormat);
  writer.add("picture", encoded(pair.frame));
  writer.add("miniature", kMiniatureShape, miniature_of(*pair.frame.picture).ptr<uint8_t>());
  if (pair.earlier) {
    writer.add("earlier", encoded(*pair.earlier));
    writer.add("gap", std::vector{pair.frame.time - pair.earlier->time});
  }
  writer.write(file, Readers::owner);
}

scene::FramePair read_frame(const std::filesystem::path& file, const std::vector<Region>& privacy, bool with_earlier) {
  scene::FramePair pair;
  read_or_set_aside(file, [&](const TensorFile& stored) {
    pair.frame = image::masked(decoded(stored, "picture", 0), privacy);
    if (with_earlier && stored.has("earlier")) {
      pair.earlier = image::masked(decoded(stored, "earlier", -stored.values<double>("gap", {1})[0]), privacy);
    }
  });
  return pair;
}

cv::Mat miniature_of(const image::Picture& picture) { return picture.rgb(kMiniature).clone(); }

cv::Mat read_miniature(const std::filesystem::path& file, const std::vector<Region>& privacy) {
  cv::Mat pixels;
  read_or_set_aside(file, [&](const TensorFile& stored) {
    pixels = cv::Mat(stored.values<uint8_t>("miniature", kMiniatureShape), true).reshape(3, kMiniature.height);
  });
  image::blank(pixels, privacy);
  return pixels;
}

}  // namespace stillwatch::service
