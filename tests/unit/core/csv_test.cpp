#include "stillwatch/core/csv.h"

#include "support.h"

namespace stillwatch {
namespace {

using Table = std::vector<std::vector<std::string>>;
using testing::HasSubstr;

Table cells_of(std::string_view text) {
  Table table;
  parse_csv(text, "a.csv", [&](const CsvRow& row) { table.push_back(row.cells); });
  return table;
}

TEST(Csv, ReadsTheSameTableHoweverItWasSaved) {
  for (const std::string_view text : {
           "path,label\nä.jpg,jam\n",
           "path,label\nä.jpg,jam",
           "path,label\r\nä.jpg,jam\r\n",
           "path,label\rä.jpg,jam\r",
           "path;label\nä.jpg;jam\n",
           "sep=|\npath|label\nä.jpg|jam\n",
           "path\tlabel\nä.jpg\tjam\n",
           "\"path\", \"label\"\n\"ä.jpg\",\"jam\"\n",
           "\n path , label,,\n,,,\n  \nä.jpg,jam\xC2\xA0\n\n",
       }) {
    EXPECT_EQ(cells_of(text), (Table{{"path", "label"}, {"ä.jpg", "jam"}})) << text;
  }
  EXPECT_EQ(cells_of(""), Table{});
}

TEST(Csv, CommasInsideSemicolonRowsAreText) {
  EXPECT_EQ(cells_of("1;2,5\n3;4,5\n"), (Table{{"1", "2,5"}, {"3", "4,5"}}));
  EXPECT_EQ(cells_of("a,b\nc;d,e\n"), (Table{{"a", "b"}, {"c;d", "e"}}));
}

TEST(Csv, RowsKnowTheirLine) {
  std::vector<CsvRow> rows;
  parse_csv("a,b\r\n\r\n\"two\nlines\",\"\"\"\"\nc,,d\n", "a.csv", [&](const CsvRow& row) { rows.push_back(row); });
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[1].line, 3);
  EXPECT_THAT(rows[1].cells, testing::ElementsAre("two\nlines", "\""));
  EXPECT_EQ(rows[2].line, 5);
  EXPECT_THAT(rows[2].cells, testing::ElementsAre("c", "", "d"));
}

TEST(Csv, NamesTheLineOfWhatItCannotRead) {
  EXPECT_THAT(error_of([] { cells_of("a,b\ncaf\xE9,c\n"); }), HasSubstr("a.csv, line 2: this is not UTF-8"));
  EXPECT_THAT(error_of([] { cells_of({"a\0,\0b\0", 6}); }), HasSubstr("not UTF-8"));
  EXPECT_THAT(error_of([] { cells_of("a,b\n\"c,d\ne,f\n"); }), HasSubstr("line 2: a quote"));
  EXPECT_THAT(error_of([] { cells_of("a,b\nc" + std::string(20'000, ',')); }),
              HasSubstr("line 2: it is over the limit"));
}

TEST(Csv, WrittenCellsReadBackAndAreNeverFormulas) {
  for (const std::string text : {"plain", "a,b", "a;=b", "Tor \"3\"", "two\nlines"}) {
    EXPECT_EQ(cells_of("x," + csv_cell(text) + ",y"), (Table{{"x", text, "y"}}));
  }
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("\t@A1"), "\"'\t@A1\"");
  EXPECT_EQ(csv_cell(""), "");
}

}  // namespace
}  // namespace stillwatch
