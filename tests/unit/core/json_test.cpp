#include "stillwatch/core/json.h"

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

}  // namespace
}  // namespace stillwatch
