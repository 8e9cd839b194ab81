#include "stillwatch/pipeline/formats/located_formats.h"

#include <algorithm>
#include <cstdio>
#include <format>
#include <nlohmann/json.hpp>
#include <ostream>
#include <print>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/text.h"
#include "stillwatch/detect/labels.h"
#include "stillwatch/locate/selection.h"

namespace stillwatch::pipeline {
namespace {

std::string json_time(double seconds) { return nlohmann::json(std::round(seconds * 1e6) / 1e6).dump(); }

std::string four_numbers(const Box& box) {
  return std::format("{:.1f},{:.1f},{:.1f},{:.1f}", box.left, box.top, box.width, box.height);
}

std::string track_or(const Object& object, const char* none) {
  return object.track ? std::to_string(*object.track) : none;
}

/// Numbers classes: COCO's by its own ids, or else the detector's from 1; then "unnamed", then any others as they come.
class Classes {
 public:
  explicit Classes(std::vector<std::string> labels) : names_(std::move(labels)) {
    constexpr int kCocoIds = 91;
    if (names_ == detect::usual_labels(0) || names_ == detect::usual_labels(kCocoIds)) {
      names_ = detect::usual_labels(kCocoIds);
      for (auto&& [id, name] : std::views::enumerate(names_)) {
        if (name == detect::unnamed_label(static_cast<int>(id))) name.clear();
      }
    } else {
      names_.emplace(names_.begin());
    }
    number_of({});
  }

  size_t number_of(const std::optional<std::string>& label) {
    const std::string name = label.value_or(std::string(locate::kUnnamed));
    const size_t id = std::ranges::find(names_, name) - names_.begin();
    if (id == names_.size()) names_.push_back(name);
    return id;
  }
  /// By number. Those of numbers that are not used are empty.
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
};

class JsonLines final : public TextFormat {
 public:
  explicit JsonLines(std::ostream& out) : out_(out) {}
  void add(const Located& located) override { out_ << json_line(located) << '\n'; }

 private:
  std::ostream& out_;
};

class Csv final : public TextFormat {
 public:
  explicit Csv(std::ostream& out) : out_(out) {
    out_ << "input,frame,time,left,top,width,height,source,label,score,track\n";
  }

  void add(const Located& located) override {
    for (const Object& object : located.objects) {
      std::print(out_, "{},{},{:.3f},{},{},{},{:.4f},{}\n", csv_cell(located.input), located.frame, located.time,
                 four_numbers(object.box), name_of(object.source), csv_cell(object.label.value_or("")), object.score,
                 track_or(object, ""));
    }
  }

 private:
  std::ostream& out_;
};

class Mot final : public TextFormat {
 public:
  explicit Mot(std::ostream& out) : out_(out) {}

  void add(const Located& located) override {
    for (const Object& object : located.objects) {
      std::print(out_, "{},{},{},{:.4f},-1,-1,-1\n", located.frame + 1, track_or(object, "-1"),
                 four_numbers(object.box), object.score);
    }
  }

 private:
  std::ostream& out_;
};

class Coco final : public TextFormat {
 public:
  Coco(const std::vector<std::string>& labels, std::ostream& out) : out_(out), classes_(labels) {
    if (!image_list_) throw Error("cannot make a temporary file: {}", last_system_error());
    out_ << R"({"info":{"description":"Model-labelled by Stillwatch"},"annotations":[)";
  }

  void add(const Located& located) override {
    ++images_;
    std::print(image_list_.get(),
               "{}\n"
               R"({{"id":{},"file_name":{},"frame":{},"time":{},"width":{},"height":{}}})",
               images_ > 1 ? "," : "", images_, json_string(located.input), located.frame, json_time(located.time),
               located.size.width, located.size.height);
    for (const Object& object : located.objects) {
      ++annotations_;
      std::print(
          out_,
          "{}\n"
          R"({{"id":{},"image_id":{},"category_id":{},"bbox":[{}],"area":{:.1f},"iscrowd":0,"score":{:.4f},"track_id":{}}})",
          annotations_ > 1 ? "," : "", annotations_, images_, classes_.number_of(object.label),
          four_numbers(object.box), object.box.area(), object.score, track_or(object, "null"));
    }
  }

  void finish() override {
    out_ << "],\n\"images\":[";
    if (std::fseek(image_list_.get(), 0, SEEK_SET) != 0) out_.setstate(std::ios::failbit);
    for (int c = 0; (c = std::fgetc(image_list_.get())) != EOF;) out_.put(static_cast<char>(c));
    std::vector<std::string> categories;
    for (const auto& [id, name] : std::views::enumerate(classes_.names())) {
      if (!name.empty()) categories.push_back(std::format(R"({{"id":{},"name":{}}})", id, json_string(name)));
    }
    std::print(out_, "],\n\"categories\":[{}]}}\n", join(categories, ","));
  }

 private:
  std::ostream& out_;
  Classes classes_;
  /// COCO keeps images and annotations in separate lists, so the images wait in a temporary file.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> image_list_{std::tmpfile(), std::fclose};
  int64_t images_ = 0;
  int64_t annotations_ = 0;
};

}  // namespace

std::string json_line(const Located& located) {
  std::string answering;
  if (located.by_student) answering = std::format(R"(,"answering":"{}")", *located.by_student ? "student" : "teacher");
  return std::format(R"({{"input":{},"frame":{},"time":{},"width":{},"height":{},"objects":[{}]{}}})",
                     json_string(located.input), located.frame, json_time(located.time), located.size.width,
                     located.size.height, join(located.objects | std::views::transform(object_json), ","), answering);
}

std::unique_ptr<TextFormat> text_format(const std::string& extension, const std::vector<std::string>& labels,
                                        std::ostream& out) {
  if (extension == ".jsonl" || extension == ".ndjson") return std::make_unique<JsonLines>(out);
  if (extension == ".csv") return std::make_unique<Csv>(out);
  if (extension == ".txt") return std::make_unique<Mot>(out);
  if (extension == ".json") return std::make_unique<Coco>(labels, out);
  return nullptr;
}

}  // namespace stillwatch::pipeline
