#include "stillwatch/measure/report.h"

#include "support.h"

namespace stillwatch::measure {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Report, TextStaysText) {
  const std::string name = "\"><script>";
  Report report(name);
  report.add_text(name);
  report.add(Table{name, {{name}, {name}}, name});
  report.add(BarChart{name, {{name, 1}}});
  report.add(TimeChart{name, {{1, 2}}, {{name, 0, 1}}});
  EXPECT_THAT(report.html(), Not(HasSubstr("<script")));
  EXPECT_THAT(report.html(), HasSubstr("<td>&#34;&#62;&#60;script&#62;</td>"));
}

TEST(Report, ALineBreaksWhereItsValueIsUnknown) {
  Report report("");
  report.add(TimeChart{"", {{0, 0}, {1, 6}, {2, std::nullopt}, {6, 3}}, {}});
  EXPECT_THAT(report.html(), HasSubstr(R"(d="M50.0 240.0h0L186.7 40.0M870.0 140.0h0")"));
}

TEST(Report, AChartWithoutValuesSaysSo) {
  Report report("");
  report.add(BarChart{"Energy", {{"fp32", std::nullopt}}});
  EXPECT_THAT(report.html(), HasSubstr("<h2>Energy</h2>\n<p>unavailable</p>"));
}

TEST(Report, CellsKeepThreeDigits) {
  EXPECT_EQ(cell_of(1575.9), "1576");
  EXPECT_EQ(cell_of(9.114), "9.11");
  EXPECT_EQ(cell_of(0.01234), "0.0123");
  EXPECT_EQ(cell_of(48.097e-6), "4.81e-05");
  EXPECT_EQ(cell_of(0), "0");
}

}  // namespace
}  // namespace stillwatch::measure
