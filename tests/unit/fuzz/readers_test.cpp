// Seeded changes to every reader's samples. scripts/fuzz.sh searches further.
#include <random>

#include "support.h"
#include "targets.h"

namespace stillwatch::fuzz {
namespace {

using testing::HasSubstr;

std::string mutated(std::string input, std::mt19937& random) {
  static const std::vector<std::string> pieces = {"-", "0",  "99999999999",      "1e300", "\"", ",", "[", "{}",
                                                  "@", "\n", "\xFF\xFF\xFF\x7F", "null",  ""};
  // Half of the changes go to the start, where a header is.
  const size_t at = random() % (random() % 2 == 0 ? input.size() : std::min<size_t>(input.size(), 1000));
  const std::string& piece = pieces[random() % pieces.size()];
  return input.replace(at, random() % 2 == 0 ? piece.size() : random() % 4, piece);
}

TEST(Readers, TakeTheirSeedsAndFailOnChangedOnesOnlyWithAnError) {
  for (const Target& target : all_targets()) {
    std::mt19937 random(1);
    for (const std::string& seed : seeds_of(target)) {
      EXPECT_TRUE(run(target, seed)) << target.name << ": " << seed.substr(0, 200);
      for (int i = 0; i < 100; ++i) {
        const std::string input = mutated(seed, random);
        EXPECT_NO_THROW(run(target, input)) << target.name << ": " << testing::PrintToString(input.substr(0, 1000));
      }
    }
  }
}

TEST(StoredFormats, ACutOrChangedTensorFileIsRefusedByName) {
  std::mt19937 random(2);
  for (const Target& target : model_targets()) {
    if (!target.is_tensor_file) continue;
    const std::string whole = target.samples().front();
    const auto failure = [&](const std::string& bytes) { return error_of([&] { target.read(bytes); }); };
    ASSERT_EQ(failure(whole), "no error");
    const std::string key = "stillwatch.checksums";
    for (int i = 0; i < 50; ++i) {
      EXPECT_THAT(failure(whole.substr(0, random() % whole.size())), HasSubstr(target.name));
      std::string changed = whole;
      changed[random() % changed.size()] ^= static_cast<char>(1 << random() % 8);
      // With only that name spoiled, it is a sound file from before there were checksums.
      if (!changed.contains(key)) continue;
      EXPECT_THAT(failure(changed), HasSubstr(target.name));
    }
  }
}

TEST(StoredFormats, ANewerVersionIsRefusedAsSuch) {
  int formats = 0;
  for (const Target& target : all_targets()) {
    std::string bytes = target.samples().front();
    const size_t key = bytes.find("version\":");
    if (key == std::string::npos) continue;
    ++formats;
    ++bytes[bytes.find_first_of("0123456789", key)];
    EXPECT_THAT(error_of([&] { target.read(bytes); }), testing::ContainsRegex("newer|update Stillwatch"));
  }
  EXPECT_EQ(formats, 9);
}

}  // namespace
}  // namespace stillwatch::fuzz
