// The two drivers of the camera pipeline, Locator::run and the service's Analysis, on the same frames.
#include <opencv2/core.hpp>
#include <set>

#include "stillwatch/events/record.h"
#include "stillwatch/media/writer.h"
#include "stillwatch/service/cameras/analysis.h"
#include "stillwatch/service/cameras/site.h"
#include "stillwatch/service/config/recorded_camera.h"
#include "stillwatch/synthetic/yard.h"
#include "support.h"

namespace stillwatch::service {
namespace {

constexpr double kStart = 1'800'000'000;
constexpr const char* kSite = R"(detector = "none"
[[camera]]
name = "yard"
url = "yard.mp4"
looks = 4
min_size = 6
frozen_after = 3
masks = [0.9, 0, 0.1, 0.2]
zone = [{ name = "west", points = [0, 0, 0.4, 1] }]
line = [{ name = "middle", points = [[0.5, 0], [0.5, 1]] }]
[[rule]]
name = "crossing"
line = "middle"
[[rule]]
name = "covered"
events = "blind"
)";

/// The yard's traffic, then a covered lens, then a picture that stands.
void write_footage(const std::filesystem::path& path) {
  const synthetic::Yard yard({.size = {320, 180}, .frame_rate = 8, .seconds = 26});
  AtomicFile file(path);
  media::VideoWriter writer(file);
  for (int frame = 0; frame < yard.frames(); ++frame) {
    const double time = yard.time_of(frame);
    cv::Mat rgb = yard.render(time < 20 ? frame : yard.frames() - 1);
    if (time >= 13 && time < 20) cv::RNG(frame).fill(rgb, cv::RNG::NORMAL, cv::Scalar::all(20), cv::Scalar::all(2));
    writer.add(rgb, time, 0.125);
  }
  writer.finish();
  file.commit();
}

class Collected final : public pipeline::EventSink {
 public:
  void start_input(double /*duration*/) override {}
  double advance(double time) override { return kStart + time; }
  void add(const events::Event& event) override {
    records.push_back(events::record_of(event, std::nullopt, false));
    kinds.emplace(name_of(event.kind));
    alarms.insert_range(event.alarms);
  }

  std::vector<std::string> records;
  std::set<std::string> kinds;
  std::set<std::string> alarms;
};

TEST(Drivers, GiveTheSameEventsForTheSameFrames) {
  const ScratchFolder folder;
  const std::string video = folder / "yard.mp4";
  write_footage(video);
  write_file(folder / "site.toml", kSite);

  Collected of_file;
  pipeline::Locator locator(options_of_camera(folder / "site.toml", "", {}, {.inputs = {video}}));
  locator.run(video, [](const Located&, const image::Picture&) {}, no_progress, &of_file);

  Collected of_camera;
  const Config site = read_config(folder / "site.toml");
  Networks networks(site.networks, no_progress);
  Analysis analysis(Site::plan(site, {}, networks).front(), networks);
  media::Reader reader(video, {.rates = {4}});
  while (const std::optional<image::Frame> frame = reader.next()) {
    for (const events::Event& event : analysis.look(*frame, kStart + frame->time, false).events) of_camera.add(event);
  }

  // Only a camera has to connect.
  ASSERT_THAT(of_camera.records.at(0), testing::HasSubstr(R"("kind":"online")"));
  of_camera.records.erase(of_camera.records.begin());
  EXPECT_EQ(of_file.records, of_camera.records);
  EXPECT_THAT(of_file.kinds,
              testing::IsSupersetOf({"appeared", "entered", "crossed", "exited", "left", "blind", "online", "frozen"}));
  EXPECT_THAT(of_file.alarms, testing::ElementsAre("covered", "crossing"));
}

}  // namespace
}  // namespace stillwatch::service
