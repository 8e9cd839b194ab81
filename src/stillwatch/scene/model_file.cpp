// A model as a tensor file.

#include <algorithm>
#include <bit>
#include <format>
#include <utility>

#include "stillwatch/core/error.h"
#include "stillwatch/scene/model.h"

namespace stillwatch::scene {
namespace {

constexpr FileFormat kFormat{"scene model", 1};
constexpr int kFactsPerExample = 5;

void expect(const TensorFile& file, bool sound, std::string_view part) {
  if (!sound) throw Error("{} is damaged: its {} make no sense", file.path().string(), part);
}

void save_blend(TensorFileWriter& file, const std::string& name, const Blend& blend) {
  file.add(name + ".weights", blend.weights);
  file.add(name + ".bias", blend.bias);
}

Blend load_blend(const TensorFile& file, const std::string& name, int64_t heads, int64_t states) {
  return {file.values(name + ".weights", {heads}), file.values(name + ".bias", {states})};
}

Heads load_heads(const TensorFile& file, int64_t states) {
  Heads heads;
  for (size_t view = 0; view < kViewNames.size(); ++view) {
    const std::string name = std::format("head.{}", kViewNames[view]);
    if (!file.has(name + ".centre")) continue;
    heads.views.push_back(static_cast<View>(view));
    expect(file, heads.heads.emplace_back(fit::Head::load(file, name)).outputs() == states, "heads");
  }
  expect(file, !heads.views.empty() && heads.views.front() == View::mean, "heads");
  heads.moving = load_blend(file, "blend.moving", std::ssize(heads.views), states);
  heads.still = load_blend(file, "blend.still", std::ssize(heads.views) - (heads.uses_motion() ? 1 : 0), states);
  return heads;
}

NoveltyDetector load_novelty(const TensorFile& file) {
  const std::vector<float> distances = file.values("familiarity.distances", {2});
  NoveltyDetector novelty{fit::load_matrix(file, "familiarity.references"),
                          file.values<int32_t>("familiarity.covers", {1})[0], distances[0], distances[1]};
  if (file.has("familiarity.detail")) novelty.least_detail = file.values("familiarity.detail");
  expect(file, novelty.covers >= 0 && novelty.covers < novelty.references.columns(), "references");
  return novelty;
}

/// Features are most of the file. They are stored as bfloat16, which is the upper half of a float.
void save_examples(TensorFileWriter& file, const std::vector<Example>& examples) {
  std::vector<int32_t> facts;
  for (const Example& e : examples) {
    facts.insert(facts.end(),
                 {e.state, e.input, e.fold, e.held_out_right ? 1 : 0, e.features->has(View::motion) ? 1 : 0});
  }
  file.add("examples", {std::ssize(examples), kFactsPerExample}, facts.data());
  for (size_t view = 0; view < kViewNames.size(); ++view) {
    std::vector<uint8_t> bytes;
    for (const Example& example : examples) {
      for (const float value : example.features->views.at(view)) {
        const uint32_t rounded = std::bit_cast<uint32_t>(value) + 0x8000;
        bytes.push_back(static_cast<uint8_t>(rounded >> 16));
        bytes.push_back(static_cast<uint8_t>(rounded >> 24));
      }
    }
    if (!bytes.empty()) file.add(std::format("examples.{}", kViewNames[view]), bytes);
  }
}

void load_view(const TensorFile& file, size_t view, const std::vector<Features*>& owners) {
  const std::string name = std::format("examples.{}", kViewNames[view]);
  if (!file.has(name) || owners.empty()) return;
  const std::vector<uint8_t> bytes = file.values<uint8_t>(name);
  expect(file, bytes.size() % (2 * owners.size()) == 0, "examples");
  const uint8_t* next = bytes.data();
  for (Features* features : owners) {
    features->views.at(view).resize(bytes.size() / (2 * owners.size()));
    for (float& value : features->views.at(view)) {
      value = std::bit_cast<float>(uint32_t{next[0]} << 16 | uint32_t{next[1]} << 24);
      next += 2;
    }
  }
}

std::vector<Example> load_examples(const TensorFile& file, int64_t states) {
  const std::vector<int32_t> facts = file.values<int32_t>("examples");
  expect(file, facts.size() % kFactsPerExample == 0, "examples");
  std::vector<Example> examples;
  std::vector<Features*> all;
  std::vector<Features*> moving;
  for (size_t i = 0; i < facts.size(); i += kFactsPerExample) {
    const auto features = std::make_shared<Features>();
    const Example example{features, facts[i], facts[i + 1], 0, facts[i + 2], 1, facts[i + 3] != 0};
    expect(file, example.state >= 0 && example.state < states && example.fold >= 0 && example.fold < kFolds,
           "examples");
    examples.push_back(example);
    all.push_back(features.get());
    if (facts[i + 4] != 0) moving.push_back(features.get());
  }
  for (size_t view = 0; view < kViewNames.size(); ++view) {
    load_view(file, view, static_cast<View>(view) == View::motion ? moving : all);
  }
  return examples;
}

BackboneSource load_backbone(const TensorFile& file) {
  BackboneSource source{file.text("backbone")};
  if (file.has("backbone.onnx")) {
    const std::vector<uint8_t> bytes = file.values<uint8_t>("backbone.onnx");
    source.onnx.assign(bytes.begin(), bytes.end());
  }
  for (const nets::Precision precision : {nets::Precision::fp32, nets::Precision::fp16, nets::Precision::int8}) {
    if (nets::name_of(precision) == file.text("precision")) source.precision = precision;
  }
  return source;
}

}  // namespace

Model Model::load(const std::filesystem::path& path, Part part) {
  const TensorFile file(path, kFormat);
  Model model{file.text("method") == "paper" ? Method::paper : Method::automatic, load_backbone(file)};
  if (file.has("region")) {
    const std::vector<float> numbers = file.values("region");
    for (size_t i = 0; i + 1 < numbers.size(); i += 2) model.region.corners.push_back({numbers[i], numbers[i + 1]});
  }
  for (int i = 0; i < 2 || file.has_text(std::format("state.{}", i)); ++i) {
    model.states.push_back(file.text(std::format("state.{}", i)));
  }
  model.heads = load_heads(file, std::ssize(model.states));
  model.novelty = load_novelty(file);
  model.accuracy = file.values<double>("accuracy", {1})[0];
  if (part == Part::whole) model.examples = load_examples(file, std::ssize(model.states));
  return model;
}

void Model::save(const std::filesystem::path& path) const {
  TensorFileWriter file(kFormat);
  file.set_text("method", method == Method::paper ? "paper" : "auto");
  file.set_text("backbone", backbone.name);
  file.set_text("precision", std::string(nets::name_of(backbone.precision)));
  if (!backbone.onnx.empty())
    file.add("backbone.onnx", std::vector<uint8_t>(backbone.onnx.begin(), backbone.onnx.end()));
  std::vector<float> corners;
  for (const Point corner : region.corners) corners.insert(corners.end(), {corner.x, corner.y});
  if (!corners.empty()) file.add("region", corners);
  for (size_t i = 0; i < states.size(); ++i) file.set_text(std::format("state.{}", i), states[i]);

  for (size_t i = 0; i < heads.views.size(); ++i) {
    heads.heads[i].save(file, std::format("head.{}", kViewNames.at(std::to_underlying(heads.views[i]))));
  }
  save_blend(file, "blend.still", heads.still);
  save_blend(file, "blend.moving", heads.moving);
  fit::save_matrix(file, "familiarity.references", novelty.references);
  file.add("familiarity.covers", std::vector<int32_t>{novelty.covers});
  file.add("familiarity.distances", std::vector{novelty.usual_distance, novelty.long_distance});
  if (!novelty.least_detail.empty()) file.add("familiarity.detail", novelty.least_detail);
  file.add("accuracy", std::vector{accuracy});
  save_examples(file, examples);
  file.write(path);
}

}  // namespace stillwatch::scene
