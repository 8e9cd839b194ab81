#include "stillwatch/core/tensor_file.h"

#include <random>

#include "stillwatch/core/files.h"
#include "support.h"

namespace stillwatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class TensorFileTest : public testing::Test {
 protected:
  static constexpr FileFormat kFormat{"sample", 2};

  void SetUp() override {
    TensorFileWriter writer(kFormat);
    writer.set_text("classes", "jam\n\"fluid\" é");
    writer.add("odd", std::vector<uint8_t>{1, 2, 3});
    writer.add("weights", {2, 2}, std::vector<float>{1, 2, 3, 4.5F}.data());
    writer.add("none", std::vector<int64_t>{});
    writer.write(path);
  }

  ScratchFolder folder;
  std::filesystem::path path = folder / "any name.jpg";
};

TEST_F(TensorFileTest, ReadsWhatWasWritten) {
  const TensorFile file(path, kFormat);
  EXPECT_EQ(file.version(), 2);
  EXPECT_EQ(file.text("classes"), "jam\n\"fluid\" é");
  EXPECT_THAT(file.names(), ElementsAre("none", "odd", "weights"));
  EXPECT_THAT(file.values("weights", {2, 2}), ElementsAre(1, 2, 3, 4.5F));
  EXPECT_THAT(file.values<uint8_t>("odd"), ElementsAre(1, 2, 3));
  EXPECT_TRUE(file.values<int64_t>("none").empty());
  EXPECT_THAT(error_of([&] { file.values("weights", {4}); }), HasSubstr("has shape [2, 2], not [4]"));
  EXPECT_THAT(error_of([&] { file.values<int32_t>("weights"); }), HasSubstr("not an array of I32"));
  EXPECT_THAT(error_of([&] { file.values("bias"); }), HasSubstr("lacks 'bias'"));
}

TEST_F(TensorFileTest, IsKnownByItsContent) {
  write_file(folder / "text", "some other file");
  EXPECT_EQ(format_of(path), "sample");
  EXPECT_EQ(format_of(folder / "text"), std::nullopt);
  EXPECT_EQ(format_of(folder / "missing"), std::nullopt);
  EXPECT_EQ(format_of(folder.path()), std::nullopt);
  EXPECT_EQ(TensorFile(path, {"sample", 3}).version(), 2);
  EXPECT_THAT(error_of([&] { return TensorFile(path, {"sample", 1}); }), HasSubstr("update Stillwatch"));
  EXPECT_THAT(error_of([&] { return TensorFile(path, {"other", 2}); }), HasSubstr("sample, not a other"));
}

TEST_F(TensorFileTest, DamageIsAnErrorAndNeverACrash) {
  const std::string whole = read_file(path);
  const auto read_all = [&] {
    const TensorFile file(path, kFormat);
    file.values("weights");
    file.values<uint8_t>("odd");
  };
  std::mt19937 random(1);
  for (int i = 0; i < 60; ++i) {
    write_file(path, whole.substr(0, random() % whole.size()));
    EXPECT_THAT(error_of(read_all), HasSubstr(path.string()));
    std::string changed = whole;
    changed[random() % changed.size()] = "-9[\"{"[random() % 5];
    write_file(path, changed);
    EXPECT_NO_THROW(error_of(read_all));
  }
}

}  // namespace
}  // namespace stillwatch
