#include <algorithm>
#include <cmath>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/json.h"
#include "stillwatch/detect/labels.h"
#include "stillwatch/events/clock.h"
#include "stillwatch/events/rules.h"
#include "stillwatch/measure/box_truth.h"
#include "stillwatch/measure/sensors/sensors.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/datasets/scene_data.h"
#include "stillwatch/pipeline/discovery/groups_file.h"
#include "targets.h"

namespace stillwatch::fuzz {
namespace {

using Texts = std::vector<std::string>;

void read_table(std::string_view text) {
  parse_csv(text, "table", [](const CsvRow& row) {
    for (const std::string& cell : row.cells) {
      must_hold(is_utf8(cell), "a cell is UTF-8");
      parse_csv("sep=,\nx," + csv_cell(cell) + ",y", "written", [&](const CsvRow& again) {
        must_hold(again.cells.size() == 3 && again.cells[1].ends_with(cell), "a written cell reads back");
      });
    }
  });
}

void read_mot(std::string_view text) {
  static const std::filesystem::path labels = scratch("clip/gt/labels.txt", "car\nvan\n");
  scratch("clip/gt/gt.txt", text);
  for (const auto& [frame, boxes] : measure::read_box_truth(scratch("clip")).frames) {
    for (const measure::LabelledBox& one : boxes) {
      must_hold(frame >= 0 && std::isfinite(one.box.area()) && (one.kind == 0 || one.kind == 1), "a box is usable");
    }
  }
}

void read_label_table(std::string_view text) {
  if (text.find_first_of("/\\") != std::string_view::npos) return;  // It would list folders outside its own.
  for (const pipeline::LabelledFile& file : pipeline::read_labelled(scratch("data/lists/labels.csv", text))) {
    must_hold(!file.label.empty(), "a file has a label");
  }
}

void read_url(std::string_view bytes) {
  const std::string text(bytes);
  media::redacted(text);
  if (const auto url = media::Url::parse(text)) url->with_credentials("user", "password").host();
  if (text.size() > 1000) return;
  const std::string given = media::Url::parse("rtsp://camera/live")->with_credentials("admin", text).with_secrets();
  must_hold(media::redacted(given) == "rtsp://admin:***@camera/live", "a password from its own key is hidden");
  // A port, a path and a query, as in camera:554/live?mail=a@b, look just like a password.
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0) return;
  // And a password such as a@host/live?key=b looks just like the rest of a URL with a secret parameter.
  if (text.find('=', text.find('/', text.find('@'))) != std::string::npos) return;
  const std::string pasted = "rtsp://admin:" + text + "@camera/live";
  must_hold(media::redacted(pasted) == "rtsp://admin:***@camera/live", "a pasted password is hidden");
  must_hold(media::Url::parse(pasted)->host() == "camera", "a pasted password leaves the host alone");
}

std::string sample_groups() {
  return pipeline::groups_text({.footage = {{"yard.mp4", "/footage/caf\xE9.mp4", "key"}},
                                .groups = {{1, "cart", true, {{1, 0, 3, 45, {1, 2, 3, 4}, "car", 2}}},
                                           {3, {}, false, {{2, 0, 4, 50, {}, {}, 3, discover::Placed::moved}}}},
                                .waiting = {{3, 0, 5, 60}},
                                .next_group = 4,
                                .next_member = 4});
}

void read_groups(std::string_view text) {
  discover::Catalogue catalogue = pipeline::parse_groups(std::string(text), "groups.json");
  const std::string written = pipeline::groups_text(catalogue);
  must_hold(pipeline::groups_text(pipeline::parse_groups(written, "groups.json")) == written, "groups read back");
  const int tracks = catalogue.tracks();
  catalogue.name({{2, "drum"}});
  catalogue.move(2, std::nullopt);
  must_hold(catalogue.tracks() == tracks, "edits lose no track");
}

}  // namespace

std::vector<Target> text_targets() {
  return {
      {"csv", [] { return Texts{"a,b\r\n\"c \"\"d\"\"\",=1\n", "sep=|\né|\"two\nlines\"\n", "1;2,5\t\n"}; },
       read_table},
      {"mot", [] { return Texts{"1,1,0.5,2,30,40,1,2,1\n2,-1,1e2,2,3,4\n", "frame;id\r\n3;5;1,5;2;30;40\r\n"}; },
       read_mot},
      {"label-table", [] { return Texts{"title\nPath,label,fold\na.jpg,jam,1\nb.jpg,Jam\na.jpg,JAM\n"}; },
       read_label_table},
      {"label-list", [] { return Texts{"car\r\nbelt, loader\r\n", "0  person\n2: car\n"}; },
       [](std::string_view text) { must_hold(!detect::read_labels(scratch("names.txt", text)).empty(), "names"); }},
      {"label-metadata", [] { return Texts{R"({0: 'a', 2: 'it\'s "x"'})", R"({"1": "caf\u00e9"})", "['a', 'b']"}; },
       [](std::string_view text) { detect::parse_labels(text); }},
      {"url", [] { return Texts{"p@ss:/#%21", "a&key=b", "admin:secret@camera", "x%40"}; }, read_url},
      {"groups", [] { return Texts{sample_groups()}; }, read_groups},
      {"clock", [] { return Texts{"2026-03-01T22:00:05.25+01:00", "2026-03-01", "22:00-06:00"}; },
       [](std::string_view text) {
         events::Hours::parse(std::string(text));
         if (const auto time = events::parse_clock(std::string(text))) events::local_text(*time);
       }},
      {"smart-power", [] { return Texts{"5.123,0.512,2.623,0.004"}; },
       [](std::string_view text) {
         must_hold(std::isfinite(measure::smart_power_watts(std::string(text)).value_or(0)), "watts are a number");
       }},
  };
}

}  // namespace stillwatch::fuzz
