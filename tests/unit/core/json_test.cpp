#include "stillwatch/core/json.h"

#include <nlohmann/json.hpp>

#include "stillwatch/core/versioned_json.h"
#include "support.h"

namespace stillwatch {
namespace {

using testing::HasSubstr;

TEST(Json, BytesThatAreNotUtf8AreReplaced) {
  EXPECT_EQ(json_string("caf\xE9 \"é\""), "\"caf\xEF\xBF\xBD \\\"é\\\"\"");
  EXPECT_TRUE(is_utf8("é"));
  EXPECT_FALSE(is_utf8("caf\xE9"));
}

TEST(Json, DepthAndKeysAreBoundedOutsideStrings) {
  const auto failure = [](const std::string& text) { return error_of([&] { check_json_bounds(text, 2); }); };
  const std::string deepest = std::string(kMaxJsonDepth, '[') + std::string(kMaxJsonDepth, ']');
  EXPECT_EQ(failure(deepest), "no error");
  EXPECT_THAT(failure('[' + deepest + ']'), HasSubstr("too deeply"));
  EXPECT_EQ(failure(R"({"a":{"b":1,"c":"\":::[[[[[[[[[[[[[[[[[[[[\\"},"d":[{"e":1},{"e":1},{"e":1}]})"), "no error");
  EXPECT_THAT(failure(R"({"a":1,"b":{},"c":3})"), HasSubstr("more than 2 keys"));
}

TEST(VersionedJson, NamesTheFileAndNeverQuotesIt) {
  const auto error = [](std::string_view text) {
    return error_of(
        [&] { read_versioned_json(text, "a.json", 2, [](const Json& saved) { saved.at("n").get<int>(); }); });
  };
  EXPECT_EQ(error(R"({"version":1,"n":5})"), "no error");
  EXPECT_THAT(error(R"({"version":3})"), testing::StartsWith("a.json: it was written by a newer Stillwatch"));
  EXPECT_EQ(error("{\"version\":2,\n\"password\":\"secret"), "a.json: it is damaged at line 2");
  for (const char* text : {R"({"version":2,"n":"secret"})", R"({"version":"secret"})", R"(["secret"])"}) {
    EXPECT_THAT(error(text), testing::StartsWith("a.json: it is damaged"));
    EXPECT_THAT(error(text), testing::Not(testing::HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace stillwatch
