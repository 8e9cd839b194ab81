#include "stillwatch/pipeline/batch.h"

#include <fstream>
#include <latch>
#include <numeric>

#include "stillwatch/core/files.h"
#include "support.h"

namespace stillwatch::pipeline {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Shard, AFurtherShardTakesItsShareAndNothingElseMoves) {
  int moved = 0;
  for (int camera = 0; camera < 1000; ++camera) {
    const auto owners = [&](int count) {
      std::vector<int> found;
      for (int index = 0; index < count; ++index) {
        if (Shard{index, count}.takes(std::to_string(camera))) found.push_back(index);
      }
      return found;
    };
    ASSERT_EQ(owners(4).size(), 1);
    if (owners(5) == owners(4)) continue;
    EXPECT_EQ(owners(5), std::vector{4});
    ++moved;
  }
  EXPECT_NEAR(moved, 200, 40);
  for (const char* wrong : {"3/3", "1", "-1/2", "0/0"}) EXPECT_THROW(Shard::parse(wrong), UsageError);
}

class BatchTest : public ::testing::Test {
 protected:
  std::string put(const std::string& name, const std::string& content) const {
    fs::create_directories((scratch / name).parent_path());
    std::ofstream(scratch / name) << content;
    return scratch / name;
  }

  static std::vector<std::string> names_of(const std::vector<BatchInput>& inputs) {
    std::vector<std::string> names(inputs.size());
    std::ranges::transform(inputs, names.begin(), &BatchInput::name);
    return names;
  }

  /// Writes each input's content as its result, and says which were not yet done.
  std::vector<std::string> copy_from(const std::string& folder, const Settings& settings = {}) const {
    Batch batch({scratch / folder}, {{}, scratch / "out", settings}, {});
    batch.run({}, [](const Batch::Turn& turn) { turn.write(read_file(turn.input.path)); }, no_progress);
    return names_of(batch.inputs());
  }

  ScratchFolder scratch;
};

TEST_F(BatchTest, NamesStartBelowWhatTheArgumentsShare) {
  const std::string first = put("in/a/1.jpg", "");
  const std::string second = put("in/b/1.jpg", "");
  for (const char* typed : {"in", "in/", "in//", "in/.", "in/a/.."}) {
    EXPECT_THAT(names_of(list_inputs({scratch / typed})), ElementsAre("a/1.jpg", "b/1.jpg")) << typed;
  }
  EXPECT_THAT(names_of(list_inputs({fs::relative(first), scratch / "in/b"})), ElementsAre("a/1.jpg", "b/1.jpg"));
  EXPECT_THAT(names_of(list_inputs({second, "rtsp://me:secret@127.0.0.1/"})),
              ElementsAre("1.jpg", "rtsp://me:***@127.0.0.1/"));
}

TEST_F(BatchTest, LanesKeepEveryCoreBusyAndNoMore) {
  const std::string small = put("small.mp4", "1");
  const std::string large = put("large.mp4", std::string(100, '1'));
  const auto lanes = [](const std::vector<std::string>& inputs, int threads) {
    const Lanes chosen = Batch(inputs, {}, {}).lanes(threads, false);
    return std::vector{chosen.count, chosen.shared_threads, chosen.own_threads};
  };
  EXPECT_THAT(lanes({large, large, large}, 2), ElementsAre(2, 1, 1));
  EXPECT_THAT(lanes({large, large}, 8), ElementsAre(2, 7, 4));
  EXPECT_THAT(lanes({large, small, small, small}, 2), ElementsAre(1, 2, 2));
  EXPECT_THAT(lanes({large, large, "rtsp://127.0.0.1/"}, 2), ElementsAre(1, 2, 2));
}

TEST_F(BatchTest, ResultsWaitForThoseOfEarlierInputs) {
  const std::vector<std::string> inputs(20, put("a.jpg", "a"));
  std::latch others_have_ended(19);
  std::vector<int> seen;
  const auto work = [&](const Batch::Turn& turn) {
    const int index = turn.input.argument;
    if (index == 0) others_have_ended.wait();
    turn.pass_on([&seen, index] { seen.push_back(index); });
    if (index > 0) others_have_ended.count_down();
    if (index % 10 == 3) throw InputError("{}", index);
  };
  EXPECT_THAT(Batch(inputs, {}, {}).run({.count = 3}, work, no_progress), ElementsAre("3", "13"));
  std::vector<int> expected(20);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(seen, expected);
}

TEST_F(BatchTest, AFileWhoseReaderWasCancelledIsNotDone) {
  bool cancelled = false;
  Batch batch({put("in/a.mp4", "a")}, {{}, scratch / "out"}, {.cancelled = [&] { return cancelled; }});
  const auto work = [&](const Batch::Turn& turn) {
    turn.write("half");
    cancelled = true;
  };
  EXPECT_EQ(error_of([&] { batch.run({}, work, no_progress); }), "interrupted");
  EXPECT_TRUE(fs::is_empty(scratch / "out"));
}

TEST_F(BatchTest, WhatHasChangedOrIsSpoiltIsDoneAgain) {
  std::string recording(400'000, 'a');
  for (const char* name : {"a", "b", "c", "d", "e"}) put(std::string("in/") + name + ".mp4", recording);
  ASSERT_EQ(copy_from("in").size(), 5);
  EXPECT_THAT(copy_from("in"), IsEmpty());

  put("in/a.mp4", recording + "more");
  put("in/b.mp4", recording.replace(200'000, 1, "b"));
  fs::resize_file(scratch / "out/c.mp4.jsonl", 4096);
  fs::remove(scratch / "out/d.mp4.jsonl");
  std::ofstream(scratch / "out/.stillwatch-done-0-of-1", std::ios::app) << "\n1 cut sh";
  EXPECT_THAT(copy_from("in"), ElementsAre("a.mp4", "b.mp4", "c.mp4", "d.mp4"));
  fs::rename(scratch / "in", scratch / "moved");
  EXPECT_THAT(copy_from("moved"), IsEmpty());
}

TEST_F(BatchTest, OtherResultsAreNeitherTakenForDoneNorReplaced) {
  put("north/1.mp4", "north");
  put("south/1.mp4", "south");
  copy_from("north");
  EXPECT_THAT(error_of([&] { copy_from("south"); }), HasSubstr("the results of another file"));
  EXPECT_THAT(error_of([&] { copy_from("north", {{{"rate", "2"}}}); }), HasSubstr("other options"));
  EXPECT_EQ(read_file(scratch / "out/1.mp4.jsonl"), "north\n");

  fs::remove(scratch / "out/1.mp4.jsonl");
  EXPECT_THAT(copy_from("south", {{{"rate", "2"}}}), ElementsAre("1.mp4"));
  put("out/.stillwatch-done-1-of-2", "\n3 new");
  EXPECT_THAT(error_of([&] { copy_from("south"); }), HasSubstr("newer Stillwatch"));
}

TEST_F(BatchTest, AChangedDefaultIsNoticedAndANewOptionAtItsDefaultIsNot) {
  const auto release = [](double looks, std::optional<int> added = {}, int its_default = 0) {
    Settings settings;
    settings.add({{"looks", &looks}}, {{"looks", &looks}});
    if (added) settings.add({{"added", &*added}}, {{"added", &its_default}});
    return settings;
  };
  put("in/1.mp4", "a");
  copy_from("in", release(5));
  EXPECT_THAT(error_of([&] { copy_from("in", release(8)); }), HasSubstr("(`looks` 5, not 8)"));
  EXPECT_THAT(copy_from("in", release(5, 3, 3)), IsEmpty());
  EXPECT_THAT(error_of([&] { copy_from("in", release(5, 4, 3)); }), HasSubstr("(`added` 3, not 4)"));
}

TEST_F(BatchTest, TheLongestNamesHaveResultsToo) {
  for (const char* end : {"a.jpg", "b.jpg"}) put("in/" + std::string(250, 'x') + end, end);
  EXPECT_EQ(copy_from("in").size(), 2);
  EXPECT_THAT(copy_from("in"), IsEmpty());
}

}  // namespace
}  // namespace stillwatch::pipeline
