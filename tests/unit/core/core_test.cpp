#include <atomic>
#include <fstream>
#include <numeric>
#include <random>

#include "stillwatch/core/assignment.h"
#include "stillwatch/core/bounded_files.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/object.h"
#include "stillwatch/core/region.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/core/token_bucket.h"
#include "support.h"

namespace stillwatch {
namespace {

Box random_box(std::mt19937& random) {
  std::uniform_real_distribution<float> value(1, 100);
  return {value(random), value(random), value(random), value(random)};
}

TEST(Geometry, IouOfHalfOverlappingSquaresIsAThird) { EXPECT_FLOAT_EQ(iou({0, 0, 2, 2}, {1, 0, 2, 2}), 1.0F / 3); }

TEST(Geometry, IouIsSymmetricBoundedAndIndependentOfScale) {
  std::mt19937 random(1);
  for (int i = 0; i < 1000; ++i) {
    const Box a = random_box(random);
    const Box b = random_box(random);
    EXPECT_EQ(iou(a, b), iou(b, a));
    EXPECT_GE(iou(a, b), 0);
    EXPECT_LE(iou(a, b), share_inside(a, b) + 1e-5);
    EXPECT_NEAR(iou(a, b), iou(a.scaled(3, 7), b.scaled(3, 7)), 1e-4);
    EXPECT_NEAR(share_inside(a, hull(a, b)), 1, 1e-4);
  }
}

TEST(Suppression, KeepsNoOverlappingPairAndCoversAllItDrops) {
  std::mt19937 random(2);
  std::vector<Object> objects(200);
  for (Object& object : objects) object = {.box = random_box(random), .score = static_cast<float>(random() % 100)};
  const std::vector<Object> kept = suppress_overlaps(objects, 0.4F);
  for (const Object& object : objects) {
    const auto covering = std::ranges::count_if(
        kept, [&](const Object& other) { return iou(other.box, object.box) > 0.4F && other.score >= object.score; });
    EXPECT_GE(covering, 1);
    if (std::ranges::count(kept, object.box, &Object::box) > 0) {
      EXPECT_EQ(covering, 1);
    }
  }
}

TEST(Assignment, EqualsTheBestOfAllPermutations) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    const int rows = static_cast<int>(random() % 7);
    const int columns = static_cast<int>(random() % 7);
    std::vector<double> gains(36);
    for (double& gain : gains) gain = static_cast<int>(random() % 12) - 4;
    std::vector<int> order(6);
    std::iota(order.begin(), order.end(), 0);
    double best = 0;
    do {
      double total = 0;
      for (int row = 0; row < rows; ++row)
        total += order[row] < columns ? std::max(gains[6 * row + order[row]], 0.0) : 0;
      best = std::max(best, total);
    } while (std::next_permutation(order.begin(), order.end()));
    double total = 0;
    for (const auto [row, column] : best_assignment(rows, columns, [&](int r, int c) { return gains[6 * r + c]; })) {
      total += gains[6 * row + column];
    }
    EXPECT_EQ(total, best);
  }
}

TEST(ThreadPool, RunsNestedLoopsOnceEach) {
  ThreadPool pool(3);
  std::atomic<int> sum = 0;
  pool.for_each(20, [&](int i) { pool.for_each(20, [&](int j) { sum += 20 * i + j; }); });
  EXPECT_EQ(sum, 399 * 400 / 2);
}

TEST(ThreadPool, PassesOnAFailure) {
  ThreadPool pool(3);
  const auto fail_once = [](int i) { require(i != 7, "task {}", i); };
  EXPECT_EQ(error_of([&] { pool.for_each(50, fail_once); }), "task 7");
}

TEST(AtomicFile, LeavesTheOldFileAndNoDraftWithoutACommit) {
  const ScratchFolder folder;
  write_file(folder / "new/out.txt", "old");
  {
    const AtomicFile file(folder / "new/out.txt");
    std::ofstream(file.draft()) << "half";
  }
  EXPECT_EQ(read_file(folder / "new/out.txt"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "new"), {}), 1);
}

TEST(AtomicFile, WritesThroughALink) {
  const ScratchFolder folder;
  write_file(folder / "target", "old");
  std::filesystem::create_symlink(folder / "target", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(read_file(folder / "target"), "new");
}

TEST(Geometry, TheIntersectionHoldsWhatBothDoAndTheHullWhatEitherDoes) {
  std::mt19937 random(4);
  for (int i = 0; i < 1000; ++i) {
    const Box a = random_box(random);
    const Box b = random_box(random);
    const Point point = random_box(random).centre();
    EXPECT_EQ(intersection(a, b).contains(point), a.contains(point) && b.contains(point));
    EXPECT_TRUE(hull(a, b).contains(point) || !(a.contains(point) || b.contains(point)));
    EXPECT_NEAR(iou(a, a.rescaled({640, 480}, {91, 1080}).rescaled({91, 1080}, {640, 480})), 1, 1e-3);
  }
}

TEST(Region, KeepsItsPlaceInAnyFrameWhicheverWayItIsDrawn) {
  std::mt19937 random(5);
  for (int i = 0; i < 1000; ++i) {
    const Box box = random_box(random).scaled(0.005F, 0.005F);
    const Point place = random_box(random).scaled(0.005F, 0.005F).centre();
    const Size frame{static_cast<int>(1 + random() % 4000), static_cast<int>(1 + random() % 4000)};
    const Point pixel{place.x * frame.width, place.y * frame.height};
    EXPECT_EQ(Region::from_numbers({{box.left, box.top, box.width, box.height}}).contains(pixel, frame),
              box.contains(place));

    Region polygon;
    for (int k = 0; k < 3 + i % 5; ++k) polygon.corners.push_back(random_box(random).scaled(0.005F, 0.005F).centre());
    const bool inside = polygon.contains(place, {1, 1});
    std::ranges::reverse(polygon.corners);
    std::ranges::rotate(polygon.corners, polygon.corners.begin() + 2);
    EXPECT_EQ(polygon.contains(pixel, frame), inside);
  }
}

TEST(BoundedFiles, TakeAFileUpToTheLimitAndNoByteMore) {
  const ScratchFolder folder;
  write_file(folder / "text", "\xEF\xBB\xBFsecret");
  EXPECT_EQ(read_text(folder / "text", 9), "secret");
  EXPECT_EQ(MappedFile(folder / "text", 9).bytes().size(), 9);
  EXPECT_THAT(error_of([&] { read_text(folder / "text", 8); }), testing::HasSubstr("text: it is over the limit"));
  EXPECT_THAT(error_of([&] { MappedFile(folder / "text", 8); }), testing::HasSubstr("text: it is over the limit"));
  EXPECT_THAT(error_of([] { read_text("/dev/zero", 1 << 20); }), testing::HasSubstr("over the limit of 1 MB"));
  EXPECT_THAT(error_of([&] { read_text(folder.path(), 9); }), testing::HasSubstr("Is a directory"));
}

TEST(TokenBucket, SavesUpToItsCapacityAndRepaysDebt) {
  TokenBucket bucket;
  EXPECT_EQ(bucket.refill(100, 2, 5), 0);
  EXPECT_EQ(bucket.refill(110, 2, 5), 10);
  EXPECT_EQ(bucket.tokens(), 5);
  bucket.spend(8);
  bucket.refill(111, 2, 5);
  EXPECT_EQ(bucket.tokens(), -1);
}

}  // namespace
}  // namespace stillwatch
