#include "stillwatch/media/url.h"

#include <format>
#include <random>

#include "support.h"

namespace stillwatch::media {
namespace {

static_assert(!std::formattable<Url, char> && !std::is_convertible_v<Url, std::string>);
static_assert(!std::formattable<VideoSource, char> && !std::is_convertible_v<VideoSource, std::string>);

TEST(Url, HidesEverySecret) {
  EXPECT_EQ(redacted("rtsp://admin:p@ss:/#%21@cam:554/live"), "rtsp://admin:***@cam:554/live");
  EXPECT_EQ(redacted("http://cam/snap?user=a&Password=p@ss:/#1&x=2"), "http://cam/snap?user=***&Password=***&x=***");
  EXPECT_EQ(redacted("rtsp://admin:my-key=1@cam/live"), "rtsp://admin:***@cam/live");
  EXPECT_EQ(redacted("http://cam/snap?u=a&p=b&c"), "http://cam/snap?u=***&p=***&***");
  EXPECT_EQ(redacted("http:/cam/snap?u=a&p=b"), "http:/cam/snap?u=***&p=***");
  EXPECT_EQ(redacted("rtsp://u:secret@cam/a?mail=a@b"), "rtsp://u:***@cam/a?mail=***");
  EXPECT_EQ(redacted("rtsp://u:12/se=cret@cam/a"), "rtsp://u:***@cam/a");
  EXPECT_EQ(Url::parse("rtsp://u:p@cam/a?channel=2&pwd=b")->identity(), "rtsp://u:***@cam/a?channel=2&pwd=***");
  EXPECT_EQ(redacted("rtsp://cam:554/live"), "rtsp://cam:554/live");
  EXPECT_EQ(redacted("clips/a:b@c.mp4"), "clips/a:b@c.mp4");
  EXPECT_EQ(redacted("rtsp:/admin:secret@cam/live"), "rtsp:/admin:***@cam/live");
  EXPECT_EQ(redacted("admin:secret@cam/live"), "admin:***@cam/live");
  EXPECT_EQ(redacted("rtsp://admin:secret@" + std::string(100'000, 'a')), "an address of 100020 bytes");
}

TEST(Url, EncodesOnlyPasswordsThatWereTypedRaw) {
  EXPECT_EQ(Url::parse("rtsp://u:p@ss:/#%21@cam/a")->with_secrets(), "rtsp://u:p%40ss%3A%2F%23%2521@cam/a");
  EXPECT_EQ(Url::parse("rtsp://u:p%40ss@cam/a")->with_secrets(), "rtsp://u:p%40ss@cam/a");
  EXPECT_EQ(Url::parse("http://cam:80/a?mail=a@b")->with_secrets(), "http://cam:80/a?mail=a@b");
  EXPECT_EQ(Url::parse("http://u:p@cam/a?pwd=a@b#&x=1")->with_secrets(), "http://u:p@cam/a?pwd=a%40b%23&x=1");
  EXPECT_EQ(Url::parse("rtsp://u:old@cam/a")->with_credentials("", "%21").with_secrets(), "rtsp://u:%2521@cam/a");
  EXPECT_EQ(Url::parse("rtsp://cam:554/a")->with_credentials("a@b", "c").with_secrets(), "rtsp://a%40b:c@cam:554/a");
  EXPECT_EQ(Url::parse("rtsp://u:p@ss:/#@[::1]:554/a")->host(), "[::1]");
}

TEST(Url, LeavesTheRestAsItWasTyped) {
  for (const char* typed : {"rtsp://Cam:554", "rtsp://me@cam:554/a/../b c", "udp://:1234", "udp://@239.0.0.1:1234",
                            "file:///a.mp4", "http://[::1]:80/%7e?", "rtsp://cam/user=a_channel=1.sdp"}) {
    EXPECT_EQ(Url::parse(typed)->shown(), typed);
    EXPECT_EQ(Url::parse(typed)->with_secrets(), typed);
  }
  EXPECT_EQ(Url::parse("rtsp://u:p@127.000.000.001:554/a")->typed_host(), "127.000.000.001");
  EXPECT_EQ(Url::parse("rtsp://[0:0:0:0:0:0:0:1]:554")->typed_host(), "[0:0:0:0:0:0:0:1]");
  EXPECT_EQ(Url::parse("udp://:1234")->host(), "");
  EXPECT_EQ(Url::parse("rtsp://me@example.org:secret@cam_1/")->shown(), "rtsp://me@example.org:***@cam_1/");
  EXPECT_EQ(Url::parse("rtsp://me@example.org:secret@cam_1/")->host(), "cam_1");
  EXPECT_EQ(redacted("rtsp://cam/user=a_password=b_channel=1&x=2"), "rtsp://cam/user=a_password=***&x=2");
  EXPECT_EQ(redacted("rtsp://admin:/a&key=b@cam/live"), "rtsp://admin:***@cam/live");
  EXPECT_EQ(redacted("rtsp://admin:a/?key=b@cam/live"), "rtsp://admin:***@cam/live");
}

TEST(Url, HidesAnyPastedPassword) {
  std::mt19937 random(1);
  constexpr std::string_view kAwkward = "@:/?#[]%&= a1\xE9";
  for (int i = 0; i < 2000; ++i) {
    std::string password = "p";
    while (random() % 8 != 0) password += kAwkward[random() % kAwkward.size()];
    const Url url = *Url::parse(std::format("rtsp://admin:{}@camera/live", password));
    ASSERT_EQ(url.shown(), "rtsp://admin:***@camera/live") << password;
    ASSERT_EQ(url.host(), "camera") << password;
    ASSERT_EQ(Url::parse(url.with_secrets()), url) << password;
  }
}

}  // namespace
}  // namespace stillwatch::media
