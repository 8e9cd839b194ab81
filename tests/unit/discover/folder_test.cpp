#include <format>
#include <thread>

#include "made_up.h"
#include "stillwatch/core/files.h"
#include "stillwatch/pipeline/camera/discovered_names.h"
#include "stillwatch/pipeline/discovery_folder.h"
#include "support.h"

namespace stillwatch::discover {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Starts with groups 1, 2 and 3, of tracks 1 to 9, 10 to 15 and 16 to 19.
class Folder : public testing::Test {
 protected:
  Folder() {
    add(made_up_tracks({9, 6, 4}));
    folder.regroup({}, pool);
  }

  void add(std::vector<SeenTrack> tracks) const { folder.add({{{{"gate", "", "key"}, std::move(tracks)}}}); }
  void name(const std::map<int, std::string>& names) const {
    folder.edit([&](Catalogue& catalogue) { catalogue.name(names); });
  }
  /// Each as "id name size".
  std::vector<std::string> groups() const {
    std::vector<std::string> lines;
    const Catalogue catalogue = folder.catalogue();
    lines.reserve(catalogue.groups.size());
    for (const Group& group : catalogue.groups) {
      lines.push_back(std::format("{} {} {}", group.id, group.name.value_or("-"), group.members.size()));
    }
    return lines;
  }

  ScratchFolder scratch;
  pipeline::DiscoveryFolder folder{scratch / "found"};
  ThreadPool pool;
};

TEST_F(Folder, TheSameNameMergesAndAnotherPartsAgain) {
  name({{2, "tug"}});
  name({{1, " tug "}, {3, "Ignore"}});
  EXPECT_THAT(groups(), ElementsAre("2 tug 15", "3 ignore 4"));
  name({{1, "cart"}, {3, ""}});
  EXPECT_THAT(groups(), ElementsAre("1 cart 9", "2 tug 6", "3 - 4"));
  name({{1, "tug"}, {2, "cart"}});
  EXPECT_THAT(groups(), ElementsAre("1 tug 9", "2 cart 6", "3 - 4"));
}

TEST_F(Folder, MoreTracksKeepNamesIdsAndCorrections) {
  name({{1, "cart"}});
  folder.edit([](Catalogue& catalogue) {
    catalogue.move(1, std::nullopt);
    catalogue.move(16, 1);
  });
  add(made_up_tracks({5, 20, 0, 7}, 100));
  folder.regroup({}, pool);
  EXPECT_THAT(groups(), ElementsAre("2 - 26", "1 cart 14", "5 - 7", "3 - 3", "4 - 1"));
}

TEST_F(Folder, AMergeOutlastsRegrouping) {
  folder.edit([](Catalogue& catalogue) { catalogue.merge(3, 2); });
  folder.regroup({}, pool);
  EXPECT_THAT(groups(), ElementsAre("2 - 10", "1 - 9"));
}

TEST_F(Folder, AFailedEditChangesNothing) {
  const std::string before = read_file(folder.groups_path());
  EXPECT_EQ(error_of([&] { name({{1, "cart"}, {8, "tug"}}); }), "there is no group 8");
  EXPECT_EQ(read_file(folder.groups_path()), before);
}

TEST_F(Folder, ChangesAtOnceAreAllKept) {
  {
    std::vector<std::jthread> threads;
    for (int i = 1; i <= 3; ++i) {
      threads.emplace_back([this, i] { name({{i, std::to_string(i)}}); });
      threads.emplace_back([this, i] { add(made_up_tracks({i}, 100 * i)); });
    }
  }
  add(made_up_tracks({1}, 100));
  EXPECT_EQ(folder.catalogue().waiting.size(), 6);
  folder.regroup({}, pool);
  EXPECT_THAT(groups(), ElementsAre("1 1 15", "2 2 6", "3 3 4"));
  EXPECT_EQ(folder.views().thumbnail(25), "picture");
}

TEST_F(Folder, NamesComeFromTheGroupsWhateverBecomesOfTheModel) {
  name({{1, "cart"}});
  std::string text = read_file(folder.groups_path());
  write_file(folder.groups_path(), text.replace(text.find("cart"), 4, "dolly"));
  EXPECT_THAT(folder.names().recogniser->names(), ElementsAre("dolly"));
  write_file(folder.path() / "names.model", "rubbish");
  EXPECT_THAT(folder.names().recogniser->names(), ElementsAre("dolly"));
}

TEST_F(Folder, RefusesANewerVersion) {
  write_file(folder.groups_path(), R"({"version":2})");
  EXPECT_THAT(error_of([&] { folder.regroup({}, pool); }), HasSubstr("a newer Stillwatch"));
}

TEST_F(Folder, RunningCamerasPickUpNewNames) {
  const pipeline::DiscoveredNames names(folder.path(), {});
  EXPECT_TRUE(names.recogniser()->names().empty());
  std::this_thread::sleep_for(std::chrono::milliseconds(1050));
  name({{2, "tug"}});
  EXPECT_THAT(names.recogniser()->names(), ElementsAre("tug"));
}

}  // namespace
}  // namespace stillwatch::discover
