#pragma once

#include <optional>
#include <string>
#include <vector>

namespace stillwatch::measure {

struct Table {
  std::string title;
  /// The first row holds the headings, and the first column the names.
  std::vector<std::vector<std::string>> rows;
  std::string note;
};

/// A figure as a table's cell, to about three significant digits, or "unavailable".
std::string cell_of(std::optional<double> value);

struct BarChart {
  struct Bar {
    std::string name;
    std::optional<double> value;  ///< 0 or more.
  };
  std::string title;
  std::vector<Bar> bars;
};

/// One quantity over time.
struct TimeChart {
  struct Point {
    double seconds;
    std::optional<double> value;  ///< The line breaks where it is unknown.
  };
  /// What the machine was doing.
  struct Phase {
    std::string name;
    double start;
    double end;
  };
  std::string title;
  std::vector<Point> points;
  std::vector<Phase> phases;
};

/// One HTML page that needs no other file and runs no script. All text is escaped.
class Report {
 public:
  explicit Report(std::string title) : title_(std::move(title)) {}

  void add_text(const std::string& paragraph);
  void add(const Table& table);
  /// A chart without a value says "unavailable".
  void add(const BarChart& chart);
  void add(const TimeChart& chart);

  std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace stillwatch::measure
