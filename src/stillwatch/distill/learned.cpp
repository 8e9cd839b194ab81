#include "stillwatch/distill/learned.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/catalogue.h"

namespace stillwatch::distill {
namespace {

constexpr size_t kMostStoredBytes = size_t{8} << 20;
constexpr int kLongestSide = 1 << 15;

void check(const TensorFile& file, bool sound, std::string_view part) {
  if (!sound) throw Error("{} is damaged: {} makes no sense", file.path().string(), part);
}

void save_boxes(TensorFileWriter& file, const std::string& name, const std::vector<Box>& boxes) {
  std::vector<float> values;
  for (const Box& box : boxes) values.insert(values.end(), {box.left, box.top, box.width, box.height});
  if (!boxes.empty()) file.add(name, values);
}

/// Each lies in a frame of this size.
std::vector<Box> load_boxes(const TensorFile& file, const std::string& name, Size frame) {
  const std::vector<float> values = file.has(name) ? file.values(name) : std::vector<float>();
  std::vector<Box> boxes;
  for (size_t i = 0; i + 3 < values.size(); i += 4) {
    const Box& box = boxes.emplace_back(values[i], values[i + 1], values[i + 2], values[i + 3]);
    check(file, std::isfinite(box.left + box.top) && share_inside(box, Box::covering(frame)) > 0.9F, name);
  }
  return boxes;
}

/// `layout` has the frame's size, then each patch's area and zoom. `pixels` has their images, end to end.
void save_changes(TensorFileWriter& file, const std::string& name, const Changes& changes) {
  std::vector<int32_t> layout = {changes.size.width, changes.size.height};
  std::vector<uint8_t> pixels;
  for (const Patch& patch : changes.patches) {
    layout.insert(layout.end(), {patch.area.x, patch.area.y, patch.area.width, patch.area.height, patch.zoom()});
    for (const cv::Mat& plane : {patch.grey, patch.difference, patch.marks})
      pixels.insert(pixels.end(), plane.data, plane.data + plane.total());
  }
  file.add(name + ".layout", layout);
  if (!pixels.empty()) file.add(name + ".pixels", pixels);
}

Changes load_changes(const TensorFile& file, const std::string& name) {
  const auto layout = file.values<int32_t>(name + ".layout");
  const auto in_range = [](int32_t value) { return value >= 0 && value <= kLongestSide; };
  check(file, layout.size() % 5 == 2 && std::ranges::all_of(layout, in_range) && layout[0] * layout[1] > 0, name);
  Changes changes{{layout[0], layout[1]}};
  std::vector<uint8_t> pixels = layout.size() > 2 ? file.values<uint8_t>(name + ".pixels") : std::vector<uint8_t>();
  std::span<uint8_t> unread = pixels;
  const auto next_plane = [&](cv::Size size) {
    const size_t count = static_cast<size_t>(size.width) * size.height;
    check(file, size.width >= 2 && size.height >= 2 && count <= unread.size(), name);
    return cv::Mat(size, CV_8U, std::exchange(unread, unread.subspan(count)).data()).clone();
  };
  for (size_t i = 2; i < layout.size(); i += 5) {
    const cv::Rect area(layout[i], layout[i + 1], layout[i + 2], layout[i + 3]);
    check(file, layout[i + 4] <= Patch::kMaxZoom, name);
    check(file, (area & cv::Rect(0, 0, changes.size.width, changes.size.height)) == area, name);
    changes.patches.push_back(
        {area, next_plane(area.size() * layout[i + 4]), next_plane(area.size()), next_plane(area.size())});
  }
  return changes;
}

void save_sample(TensorFileWriter& file, const std::string& name, const PseudoLabelledFrame& sample) {
  save_changes(file, name, sample.changes);
  std::vector<Box> boxes;
  for (const Object& object : sample.objects) {
    file.set_text(std::format("{}.label.{}", name, boxes.size()), *object.label);
    boxes.push_back(object.box);
  }
  save_boxes(file, name + ".objects", boxes);
  save_boxes(file, name + ".unsure", sample.unsure);
}

PseudoLabelledFrame load_sample(const TensorFile& file, const std::string& name) {
  PseudoLabelledFrame sample{load_changes(file, name)};
  for (const Box& box : load_boxes(file, name + ".objects", sample.changes.size))
    sample.objects.push_back(
        {box, Source::network, file.text(std::format("{}.label.{}", name, sample.objects.size())), 1});
  sample.unsure = load_boxes(file, name + ".unsure", sample.changes.size);
  return sample;
}

}  // namespace

bool is_learned_file(const std::string& name) {
  return name != "none" && nets::find_built_in(name) == nullptr && std::filesystem::is_regular_file(name) &&
         format_of(name) == kLearnedFormat.name;
}

Learned Learned::load(const std::filesystem::path& path) {
  const TensorFile file(path, kLearnedFormat);
  std::vector<Box> shapes = load_boxes(file, "shapes", {1, 1});
  check(file, !shapes.empty(), "shapes");
  Learned learned{
      {{}, Shapes(std::move(shapes)), fit::Head::load(file, "head")},
      {.name = file.text("teacher"), .family = file.text("teacher.family"), .labels = file.text("teacher.labels")}};
  Student& student = learned.student;
  check(file, student.head.inputs() == Student::kInputs && student.head.outputs() > Student::kFirstLabel, "head");
  for (int i = 0; i < student.head.outputs() - Student::kFirstLabel; ++i)
    student.labels.push_back(file.text(std::format("label.{}", i)));
  for (int i = 0; file.has(std::format("lesson.{}.layout", i)); ++i)
    learned.samples.push_back(std::make_shared<PseudoLabelledFrame>(load_sample(file, std::format("lesson.{}", i))));
  return learned;
}

void Learned::save(const std::filesystem::path& path) const {
  // So that the teacher's files are found from any folder.
  const auto in_full = [](const std::string& name) {
    const bool is_file = !name.empty() && nets::find_built_in(name) == nullptr;
    return is_file ? std::filesystem::absolute(name).string() : name;
  };
  TensorFileWriter file(kLearnedFormat);
  file.set_text("teacher", in_full(teacher.name));
  file.set_text("teacher.family", teacher.family);
  file.set_text("teacher.labels", in_full(teacher.labels));
  for (const auto& [i, label] : std::views::enumerate(student.labels)) file.set_text(std::format("label.{}", i), label);
  save_boxes(file, "shapes", student.shapes.examples());
  student.head.save(file, "head");
  PseudoLabels kept = samples;
  thin_out(kept, kMostStoredBytes);
  for (size_t i = 0; i < kept.size(); ++i) save_sample(file, std::format("lesson.{}", i), *kept[i]);
  file.write(path, Readers::owner);
}

}  // namespace stillwatch::distill
