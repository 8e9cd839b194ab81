// Expected frames and times come from the ffmpeg command.
#include "stillwatch/media/reader.h"

#include <format>
#include <opencv2/core.hpp>

#include "stillwatch/core/files.h"
#include "stillwatch/core/sampling.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/media/writer.h"
#include "support.h"

namespace stillwatch::media {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kH264 = "-c:v libx264 -preset ultrafast -pix_fmt yuv420p";

class Reading : public testing::Test {
 protected:
  /// Runs ffmpeg in the scratch folder, and returns the path of what it wrote.
  std::string ffmpeg(const std::string& arguments, const std::string& output) const {
    const std::string command =
        std::format("cd {} && ffmpeg -v error -y {} 'file:{}'", folder.path().string(), arguments, output);
    EXPECT_EQ(std::system(command.c_str()), 0) << command;  // NOLINT(bugprone-command-processor)
    return folder / output;
  }
  std::string pattern(const std::string& output, std::string_view encoding = kH264, int seconds = 4) const {
    return ffmpeg(std::format("-f lavfi -i testsrc2=s=160x120:r=10:d={} {}", seconds, encoding), output);
  }
  /// The mean difference between our first frame and the one that ffmpeg displays.
  double difference_from_ffmpeg(const std::string& input) const {
    const auto picture = Reader(input).next()->picture;
    std::string bytes = read_file(ffmpeg(std::format("-i '{}' -frames:v 1 -vf scale={}:{} -f rawvideo -pix_fmt rgb24",
                                                     input, picture->size().width, picture->size().height),
                                         "shown.rgb"));
    const cv::Mat shown(picture->size().height, picture->size().width, CV_8UC3, bytes.data());
    const cv::Rect part(picture->size().width / 8 * 2, 10, 48, 32);
    return std::max(cv::norm(picture->rgb(), shown, cv::NORM_L1) / static_cast<double>(bytes.size()),
                    cv::norm(picture->rgb_part(part, {48, 32}), shown(part), cv::NORM_L1) / (3 * part.area()));
  }

  ScratchFolder folder;
};

std::vector<image::Frame> read_all(const std::string& input, const ReadOptions& options = {}) {
  std::vector<image::Frame> frames;
  Reader reader(input, options);
  while (auto frame = reader.next()) frames.push_back(*frame);
  return frames;
}

std::vector<int64_t> indices(const std::vector<image::Frame>& frames) {
  std::vector<int64_t> result;
  result.reserve(frames.size());
  for (const image::Frame& frame : frames) result.push_back(frame.index);
  return result;
}

void expect_sampling_equals_full_decoding(const std::string& input, const ReadOptions& options) {
  Sampler sampler(options.rates[0], options.start);
  std::vector<image::Frame> expected = read_all(input);
  std::erase_if(expected, [&](const image::Frame& frame) { return !sampler.takes(frame.time); });
  const std::vector<image::Frame> sampled = read_all(input, options);
  ASSERT_EQ(indices(sampled), indices(expected)) << input << " at " << options.rates[0];
  for (size_t i = 0; i < sampled.size(); ++i) {
    EXPECT_EQ(sampled[i].time, expected[i].time);
    EXPECT_EQ(cv::norm(sampled[i].picture->grey({160, 120}), expected[i].picture->grey({160, 120})), 0) << input << i;
  }
}

TEST_F(Reading, RadiometricLevelsAreStretchedAndHoldStill) {
  for (const std::string order : {"le", "be"}) {
    // In hundredths of a kelvin: ground from 19 to 21 °C, and from the second frame a body at 35 °C.
    const std::vector<image::Frame> frames = read_all(
        ffmpeg(
            "-f lavfi -i \"nullsrc=s=64x48:r=2:d=1,format=gray16,geq='if(N*gt(Y,36),30815,29215+3*X)'\" -c:v rawvideo "
            "-pix_fmt gray16" +
                order,
            order + ".nut"),
        {.rates = {2}});
    ASSERT_EQ(frames.size(), 2);
    const cv::Mat_<uint8_t> before = frames[0].picture->grey({64, 48});
    const cv::Mat_<uint8_t> after = frames[1].picture->grey({64, 48});
    EXPECT_GT(before(10, 63) - before(10, 0), 40) << order;
    EXPECT_NEAR(after(10, 30), before(10, 30), 1) << order;
    EXPECT_GT(after(44, 30), 240) << order;
  }
  EXPECT_LT(difference_from_ffmpeg(pattern("usual.mkv", "-c:v ffv1 -pix_fmt gray16le", 1)), 2);
}

TEST_F(Reading, SkippingPacketsChangesNoWantedFrame) {
  const std::string x264 = std::string(kH264) + " -g 7 ";
  for (const std::string& input :
       {pattern("plain.mp4", x264), pattern("b.mp4", x264 + "-bf 3 -x264-params b-adapt=0"),
        pattern("open.mkv", x264 + "-bf 3 -x264-params b-adapt=0:open-gop=1"),
        pattern("refresh.mp4", x264 + "-x264-params intra-refresh=1"), pattern("b.avi", x264 + "-bf 2"),
        pattern("raw.h264", x264 + "-bf 2"), pattern("mpeg2.ts", "-c:v mpeg2video -g 6 -bf 2"),
        pattern("mpeg4.avi", "-c:v mpeg4 -g 6 -bf 2"), pattern("jpeg.avi", "-c:v mjpeg"),
        pattern("hevc.mp4", "-c:v libx265 -preset ultrafast -x265-params keyint=8:log-level=none")}) {
    EXPECT_EQ(read_all(input).size(), 40) << input;
    for (const double rate : {0.4, 1.0, 3.0, 25.0}) {
      expect_sampling_equals_full_decoding(input, {.rates = {rate}});
      expect_sampling_equals_full_decoding(input, {.rates = {rate}, .start = 1.7, .threads = 2});
    }
  }
}

TEST_F(Reading, CountsFromTheStartOfTheFile) {
  EXPECT_THAT(indices(read_all(pattern("a.mp4"), {.rates = {2}, .start = 1.2, .end = 3})), ElementsAre(15, 20, 25));
}

TEST_F(Reading, TakesTimeFromTimestamps) {
  pattern("a.mp4");
  const std::string gappy =
      ffmpeg(std::format("-i a.mp4 -vf \"select='lt(n,5)+gte(n,25)'\" -fps_mode vfr {}", kH264), "v.mkv");
  const std::vector<image::Frame> frames = read_all(gappy, {.rates = {1}});
  ASSERT_THAT(indices(frames), ElementsAre(0, 5, 10));
  EXPECT_DOUBLE_EQ(frames[1].time, 2.5);
}

TEST_F(Reading, GoesOnThroughAClockResetAndANewSize) {
  const std::string small = read_file(pattern("small.ts", kH264, 2));
  write_file(folder / "joined.ts",
             small + read_file(pattern("large.ts", std::string(kH264) + " -vf scale=320:180,setsar=1", 2)));
  const std::vector<image::Frame> frames = read_all(folder / "joined.ts");
  ASSERT_EQ(frames.size(), 40);
  for (const image::Frame& frame : frames) EXPECT_NEAR(frame.time, static_cast<double>(frame.index) / 10, 1e-6);
  EXPECT_EQ(frames.back().picture->size(), (Size{320, 180}));
}

TEST_F(Reading, GivesNoFrameThatALostKeyframeDamaged) {
  const std::vector<image::Frame> whole = read_all(pattern("a.mp4", std::string(kH264) + " -g 10"));
  const auto frames = read_all(ffmpeg(R"(-i a.mp4 -c copy -bsf:v 'noise=drop=eq(n\,10)')", "lost.ts"));
  EXPECT_GE(frames.size(), 30);
  for (const image::Frame& frame : frames) {
    const image::Frame& expected = whole.at(std::lround(frame.time * 10));
    EXPECT_EQ(cv::norm(frame.picture->grey({160, 120}), expected.picture->grey({160, 120})), 0) << frame.time;
  }
}

TEST_F(Reading, ShowsWhatAPlayerShows) {
  pattern("a.mp4", kH264, 1);
  for (const std::string turn : {"0", "90", "180", "270", "90 -display_hflip", "0 -display_vflip"}) {
    EXPECT_LT(difference_from_ffmpeg(ffmpeg("-display_rotation " + turn + " -i a.mp4 -c copy", "turned.mp4")), 8)
        << turn;
  }
  const std::string wide = ffmpeg("-i a.mp4 -c copy -aspect 8:3", "wide.mp4");
  EXPECT_EQ(Reader(wide).next()->picture->size(), (Size{320, 120}));
  EXPECT_LT(difference_from_ffmpeg(wide), 8);
  EXPECT_LT(difference_from_ffmpeg(pattern("709.mp4", std::string(kH264) + " -colorspace bt709", 1)), 8);
}

TEST_F(Reading, HonoursTheRange) {
  for (const std::string range : {"pc", "tv"}) {
    const std::string input = ffmpeg(std::format("-f lavfi -i color=0x101010:s=160x120:d=0.1,format=rgb24 -vf "
                                                 "scale=out_range={0} {1} -qp 0 -color_range {0}",
                                                 range, kH264),
                                     "grey.mp4");
    const auto picture = Reader(input).next()->picture;
    EXPECT_NEAR(cv::mean(picture->rgb())[1], 16, 1) << range;
    EXPECT_NEAR(cv::mean(picture->grey({80, 60}))[0], 16, 1) << range;
  }
}

TEST_F(Reading, ReadsStillsOfAnyKindAndName) {
  const std::string colour = "-f lavfi -i color=0x4080C0:s=33x21,format=rgb24 -frames:v 1 -update 1 ";
  for (const std::string& input :
       {ffmpeg(colour, "a:b %d é.JPG"), ffmpeg(colour + "-pix_fmt rgba", "alpha.png"), ffmpeg(colour, "a.webp"),
        ffmpeg(colour + "-pix_fmt rgb48be", "deep.png"), ffmpeg(colour, "a.bmp"), ffmpeg(colour, "a.tiff")}) {
    const std::vector<image::Frame> frames = read_all(input, {.rates = {1}, .start = 5});
    ASSERT_EQ(frames.size(), 1) << input;
    EXPECT_TRUE(Reader(input).is_still());
    EXPECT_LT(cv::norm(cv::mean(frames[0].picture->rgb({16, 16})) - cv::Scalar(0x40, 0x80, 0xC0)), 5) << input;
  }
}

TEST_F(Reading, APartOfAPictureIsThatPartOfTheWholeInAnyPixelFormat) {
  cv::RNG random(1);
  for (const std::string format : {"yuyv422", "uyvy422", "nv12", "yuv420p10le", "monob", "pal8", "ya8", "rgba64be"}) {
    const std::string encoding =
        std::format("-frames:v 1 -vf scale=8:6,scale=160:120 -c:v rawvideo -pix_fmt {}", format);
    const std::string input = pattern("a.nut", encoding);
    EXPECT_LT(difference_from_ffmpeg(input), 8) << format;
    const auto picture = Reader(input).next()->picture;
    for (int i = 0; i < 20; ++i) {
      const cv::Rect part(random.uniform(0, 100), random.uniform(0, 60), random.uniform(1, 60), random.uniform(1, 60));
      const cv::Mat pixels = picture->rgb_part(part, {part.width, part.height});
      EXPECT_LT(cv::norm(pixels, picture->rgb()(part), cv::NORM_L1) / (3 * part.area()), 5) << format << part;
    }
  }
}

TEST_F(Reading, ShowsWhatIsTransparentAsBlack) {
  const std::string clear = "-f lavfi -i color=green@0:s=32x32:d=0.04,format=rgba -frames:v 1 ";
  for (const std::string& input :
       {ffmpeg(clear, "alpha.png"),
        ffmpeg(clear + "-vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse'", "palette.png")}) {
    EXPECT_EQ(cv::norm(Reader(input).next()->picture->rgb()), 0) << input;
  }
}

TEST_F(Reading, NamesTheFileAndTheCauseOfBadInput) {
  const auto failure = [&](const std::string& name, const std::string& bytes) {
    write_file(folder / name, bytes);
    return error_of([&] { read_all(folder / name); });
  };
  EXPECT_THAT(error_of([] { Reader("absent.mp4"); }), HasSubstr("absent.mp4: No such file"));
  EXPECT_THAT(failure("empty.jpg", ""), HasSubstr("empty.jpg: the file is empty"));
  EXPECT_THAT(failure("notes.txt", std::string(2000, 'a')), HasSubstr("notes.txt: "));
  EXPECT_THAT(failure("cut.mp4", read_file(pattern("a.mp4")).substr(0, 4000)), HasSubstr("cut short"));
  const std::string indexed = read_file(ffmpeg("-i a.mp4 -c copy -movflags +faststart", "b.mp4"));
  EXPECT_THAT(failure("cut.mp4", indexed.substr(0, indexed.size() / 2)), HasSubstr("cut.mp4: the file is cut short"));
  for (const std::string name : {"a.jpg", "a.png"}) {
    const std::string whole = read_file(ffmpeg("-i a.mp4 -frames:v 1", name));
    EXPECT_THAT(failure("cut" + name, whole.substr(0, whole.size() / 2)), HasSubstr("cut short"));
  }
}

TEST_F(Reading, RefusesAHardwareDecoderThatIsAbsent) {
  EXPECT_THAT(error_of([&] { Reader(pattern("a.mp4"), {.hwaccel = "videotoolbox"}); }), HasSubstr("videotoolbox"));
}

TEST_F(Reading, ExpandsFoldersInNaturalOrder) {
  for (const char* name : {"f10.jpg", "f2.JPG", "sub/a.mp4", ".DS_Store", "._f2.JPG", "notes.txt", ".cache/x.png",
                           "@eaDir/f2.JPG/thumb.jpg"}) {
    write_file(folder / name, "");
  }
  std::filesystem::create_symlink("loop", folder / "loop");
  std::filesystem::create_symlink("..", folder / "sub/up");
  const std::string root = folder.path();
  EXPECT_THAT(expand_inputs({root}), ElementsAre(root + "/f2.JPG", root + "/f10.jpg", root + "/sub/a.mp4"));
}

TEST_F(Reading, ReadsBackWhatTheWriterWrote) {
  AtomicFile file(folder / "out.mp4");
  VideoWriter writer(file);
  for (int i = 0; i < 5; ++i) writer.add(cv::Mat(121, 161, CV_8UC3, cv::Scalar(200, 40 * i, 30)), 0.5 * i, 0.5);
  writer.finish();
  file.commit();
  const std::vector<image::Frame> frames = read_all(folder / "out.mp4");
  ASSERT_EQ(frames.size(), 5);
  EXPECT_DOUBLE_EQ(frames[4].time, 2);
  EXPECT_LT(cv::norm(cv::mean(frames[4].picture->rgb()) - cv::Scalar(200, 160, 30)), 5);
}

}  // namespace
}  // namespace stillwatch::media
