#include <atomic>
#include <thread>

#include "stillwatch/service/cameras/detector_share.h"
#include "stillwatch/service/cameras/governor.h"
#include "stillwatch/service/names.h"
#include "support.h"

namespace stillwatch::service {
namespace {

class SlowDetector final : public detect::Detector {
 public:
  std::vector<Object> detect(const cv::Mat& /*rgb*/, float /*min_score*/) const override {
    EXPECT_EQ(++running_, 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    --running_;
    return {};
  }
  std::optional<Size> fixed_size() const override { return {}; }
  float usual_threshold() const override { return 0; }
  const std::vector<std::string>& labels() const override { return labels_; }
  nets::Precision precision() const override { return nets::Precision::fp32; }

 private:
  mutable std::atomic<int> running_ = 0;
  std::vector<std::string> labels_;
};

TEST(DetectorShare, CallsTakeTurns) {
  DetectorShare share(std::make_shared<SlowDetector>(), 1, 1);
  std::vector<std::jthread> cameras(4);
  for (std::jthread& camera : cameras) {
    camera = std::jthread([seat = share.seat()] {
      for (int call = 0; call < 5; ++call) seat->detect({}, 0);
    });
  }
}

TEST(DetectorShare, AGreedyCameraLeavesCreditForAQuietOne) {
  DetectorShare share(std::make_shared<SlowDetector>(), 1, 1);
  share.set_budget(0.2);
  const auto greedy = share.seat();
  const auto quiet = share.seat();
  int calls = 0;
  for (; greedy->try_acquire(); ++calls) greedy->detect({}, 0);
  EXPECT_GT(calls, 0);
  EXPECT_TRUE(quiet->try_acquire());
}

TEST(DetectorShare, CamerasThatStartTogetherDoNotAllQueue) {
  DetectorShare share(std::make_shared<SlowDetector>(), 1, 1);
  const auto first = share.seat()->try_acquire();
  auto second = share.seat()->try_acquire();
  EXPECT_TRUE(first && second);
  EXPECT_FALSE(share.seat()->try_acquire());
  second.reset();
  EXPECT_TRUE(share.seat()->try_acquire());
}

TEST(Governor, HoldsABoardJustUnderItsLimit) {
  Governor governor;
  // At full speed this board would settle at 90 °C, within a minute or two.
  double celsius = 40;
  double hottest = 0;
  double work = 0;
  for (int second = 0; second < 1200; ++second) {
    celsius += (40 + 50 * governor.pace().share - celsius) / 30;
    governor.update({.max_temperature = 70}, celsius, std::nullopt);
    hottest = std::max(hottest, celsius);
    work += governor.pace().share / 1200;
  }
  EXPECT_LT(hottest, 71);
  EXPECT_GT(work, 0.5);
  EXPECT_EQ(governor.pace().cause, "temperature");
}

TEST(Names, AnIdIsPlainAndKeepsNamesApart) {
  EXPECT_EQ(id_of("gate-1"), "gate-1");
  EXPECT_THAT(id_of("../Tor #3"), ::testing::MatchesRegex("Tor_3_[0-9a-f]{8}"));
  EXPECT_NE(id_of("北門"), id_of("南門"));
}

TEST(Address, OnlyLoopbackIsLoopback) {
  for (const char* text : {"8420", ":80", "localhost", "127.0.0.2:1", "[::1]:8420"}) {
    EXPECT_TRUE(Address::parse(text)->is_loopback()) << text;
  }
  for (const char* text : {"0.0.0.0:8420", "[::]:8420", "127.example:1", "192.0.2.1"}) {
    EXPECT_FALSE(Address::parse(text)->is_loopback()) << text;
  }
  for (const char* text : {"", "host:99999", "http://host", "a:b"}) EXPECT_FALSE(Address::parse(text)) << text;
}

}  // namespace
}  // namespace stillwatch::service
