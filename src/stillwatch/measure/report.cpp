#include "stillwatch/measure/report.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace stillwatch::measure {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --ink: light-dark(#1f6fb2, #6db3f2); --faint: #8883 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid var(--faint) }
tr > :first-child { text-align: left; padding-left: 0; white-space: pre }
svg { width: 100%; font-size: 13px; fill: currentColor }
.bar { fill: var(--ink) } .phase { fill: var(--faint) } .grid { stroke: var(--faint) }
.line { fill: none; stroke: var(--ink); stroke-width: 1.5; stroke-linecap: round }
)";
constexpr int kChartWidth = 900;

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    safe += std::string_view("<>&\"'").contains(c) ? std::format("&#{};", +c) : std::string(1, c);
  }
  return safe;
}

std::string heading(const std::string& title) { return std::format("<h2>{}</h2>\n", escaped(title)); }

std::string label(double x, double y, std::string_view anchor, const std::string& text) {
  return std::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, escaped(text));
}

std::string rectangle(std::string_view style, double x, double y, double width, double height) {
  return std::format(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)", style, x, y, width,
                     height);
}

std::string svg(const std::string& title, int height, const std::string& shapes) {
  return std::format("<svg role=\"img\" aria-label=\"{}\" viewBox=\"0 0 {} {}\">{}</svg>\n", escaped(title),
                     kChartWidth, height, shapes);
}

/// An axis from 0 to a round number that is at least `most`.
struct Axis {
  double step = 1;
  int steps = 1;

  explicit Axis(double most) {
    if (!(most > 0)) return;
    const double decade = std::pow(10, std::floor(std::log10(most / 6)));
    for (const double factor : {10, 5, 2, 1}) {
      if (most <= 6 * factor * decade) step = factor * decade;
    }
    steps = static_cast<int>(std::ceil(most / step));
  }
  double share(double value) const { return value / (step * steps); }
};

template <class Items>
std::optional<double> largest_value(const Items& items) {
  std::optional<double> most;
  for (const auto& item : items) most = std::max(most, item.value);
  return most;
}

}  // namespace

std::string cell_of(std::optional<double> value) {
  if (!value) return "unavailable";
  const double size = std::abs(*value);
  if (size > 0 && size < 1e-3) return std::format("{:.2e}", *value);
  return std::format("{:.{}f}", *value, size > 0 ? std::max(2 - static_cast<int>(std::floor(std::log10(size))), 0) : 0);
}

void Report::add_text(const std::string& paragraph) { body_ += std::format("<p>{}</p>\n", escaped(paragraph)); }

void Report::add(const Table& table) {
  body_ += heading(table.title) + "<div><table>\n";
  for (const std::vector<std::string>& row : table.rows) {
    body_ += "<tr>";
    for (const std::string& cell : row) {
      body_ += std::format("<{0}>{1}</{0}>", &row == table.rows.data() ? "th" : "td", escaped(cell));
    }
    body_ += "</tr>\n";
  }
  body_ += "</table></div>\n";
  if (!table.note.empty()) add_text(table.note);
}

void Report::add(const BarChart& chart) {
  body_ += heading(chart.title);
  const std::optional<double> most = largest_value(chart.bars);
  if (!most) return add_text(cell_of(most));
  constexpr int kLeft = 260;
  constexpr int kRow = 26;
  std::string shapes;
  int top = 0;
  for (const BarChart::Bar& bar : chart.bars) {
    const double length = *most > 0 ? bar.value.value_or(0) / *most * (kChartWidth - kLeft - 80) : 0;
    shapes += label(kLeft - 8, top + 17, "end", bar.name) + rectangle("bar", kLeft, top + 3, length, kRow - 6) +
              label(kLeft + length + 6, top + 17, "start", cell_of(bar.value));
    top += kRow;
  }
  body_ += svg(chart.title, top, shapes);
}

void Report::add(const TimeChart& chart) {
  body_ += heading(chart.title);
  const std::optional<double> most = largest_value(chart.points);
  if (!most) return add_text(cell_of(most));
  constexpr int kLeft = 50;
  constexpr int kRight = kChartWidth - 30;
  constexpr int kTop = 40;
  constexpr int kBottom = 240;
  const Axis time(chart.points.back().seconds);
  const Axis values(*most);
  const auto x_of = [&](double seconds) { return kLeft + time.share(seconds) * (kRight - kLeft); };
  const auto y_of = [&](double value) { return kBottom - values.share(std::max(value, 0.0)) * (kBottom - kTop); };

  std::string shapes;
  for (size_t i = 0; i < chart.phases.size(); ++i) {
    const auto& [name, start, end] = chart.phases[i];
    shapes += rectangle("phase", x_of(start), kTop, std::max(x_of(end) - x_of(start) - 1, 1.0), kBottom - kTop) +
              label(x_of((start + end) / 2), kTop - (i % 2 == 0 ? 8 : 24), "middle", name);
  }
  for (int i = 0; i <= values.steps; ++i) {
    const double y = y_of(i * values.step);
    shapes += std::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", kLeft, y, kRight) +
              label(kLeft - 8, y + 4, "end", std::format("{:g}", i * values.step));
  }
  for (int i = 0; i <= time.steps; ++i) {
    shapes += label(x_of(i * time.step), kBottom + 18, "middle", std::format("{:g} s", i * time.step));
  }
  std::string line;
  bool drawing = false;
  for (const auto& [seconds, value] : chart.points) {
    // A stroke of no length keeps a lone point visible.
    if (value)
      line += std::format("{}{:.1f} {:.1f}{}", drawing ? 'L' : 'M', x_of(seconds), y_of(*value), drawing ? "" : "h0");
    drawing = value.has_value();
  }
  body_ += svg(chart.title, kBottom + 24, shapes + std::format(R"(<path class="line" d="{}"/>)", line));
}

std::string Report::html() const {
  return std::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     escaped(title_), kStyle, body_);
}

}  // namespace stillwatch::measure
