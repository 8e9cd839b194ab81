#include <algorithm>

#include "../unit/discover/made_up.h"
#include "stillwatch/core/files.h"
#include "stillwatch/discover/recogniser.h"
#include "stillwatch/distill/learned.h"
#include "stillwatch/nets/calibration.h"
#include "stillwatch/nets/graph/onnx_fields.h"
#include "stillwatch/nets/graph/onnx_model.h"
#include "stillwatch/nets/graph/protobuf.h"
#include "stillwatch/pipeline/discovery/views.h"
#include "stillwatch/scene/model.h"
#include "targets.h"

namespace stillwatch::fuzz {
namespace {

using Path = std::filesystem::path;

constexpr FileFormat kFormat{"sample", 1};

/// For a format that `write` gives a sample of. The file's name is one that a ViewStore looks for.
Target stored(const std::string& name, void (*write)(const Path&), void (*read)(const Path&)) {
  const std::string file = name + "/0000001.views";
  const auto samples = [=] {
    write(scratch(file));
    return std::vector{read_file(scratch(file))};
  };
  return {name, samples, [=](std::string_view bytes) { read(scratch(file, bytes)); }, true};
}

void write_tensors(const Path& path) {
  TensorFileWriter file(kFormat);
  file.set_text("name", "é");
  file.add("weights", {2, 2}, std::vector<float>{1, 2, 3, 4}.data());
  file.add("odd", std::vector<uint8_t>{1, 2, 3});
  file.write(path);
}

void read_tensors(const Path& path) {
  format_of(path);
  const TensorFile file(path, kFormat);
  must_hold(std::ssize(file.values("weights")) == element_count(file.shape("weights")), "values fill their shape");
  file.values<uint8_t>("odd");
}

scene::Features features_of(int state, cv::RNG& random) {
  scene::Features features;
  for (const scene::View view : {scene::View::mean, scene::View::motion, scene::View::detail}) {
    features[view] = {random.uniform(0.F, 1.F) + state, random.uniform(0.F, 1.F)};
  }
  return features;
}

void write_scene_model(const Path& path) {
  scene::Model model{.backbone = {"mine.onnx", "bytes"}, .region = {{{0, 0}, {1, 0}, {0, 1}}}, .states = {"a", "b"}};
  cv::RNG random(1);
  for (int i = 0; i < 10; ++i) {
    model.examples.push_back({std::make_shared<scene::Features>(features_of(i % 2, random)), i % 2, i});
  }
  assign_folds(model.examples);
  ThreadPool pool;
  model.heads = fit_heads(model.examples, 2, model.method, pool).heads;
  model.novelty = scene::NoveltyDetector::learn(model.examples, {{-1, -1}});
  model.save(path);
}

void read_scene_model(const Path& path) {
  const scene::Model model = scene::Model::load(path);
  cv::RNG random(1);
  scene::Features features = features_of(0, random);
  for (const scene::Method method : {scene::Method::automatic, scene::Method::paper}) {
    scene::Filter filter({method}, model.accuracy);
    model.name_of(filter.add(model.observe(features, 0, method)).state);
    features[scene::View::motion].clear();
  }
  const scene::Cutout cutout(model.region, {8, 8});
  cutout.rgb(*image::picture_of(cv::Mat::zeros(16, 16, CV_8UC3)));
}

void write_learned(const Path& path) {
  const cv::Mat plane(8, 8, CV_8U, cv::Scalar(7));
  const distill::PseudoLabelledFrame lesson{
      {{32, 24}, {{{4, 4, 8, 8}, plane, plane, plane}}}, {{.box = {4, 4, 8, 8}, .label = "car"}}, {{0, 0, 2, 2}}};
  const fit::Head head =
      fit::Head::create(fit::Matrix(1, distill::Student::kInputs), distill::Student::kFirstLabel + 1, {.hidden = {1}});
  const distill::Student student{{"car"}, distill::Shapes({{0.1F, 0.1F, 0.25F, 0.3F}}), head};
  distill::Learned{student, {}, {std::make_shared<distill::PseudoLabelledFrame>(lesson)}}.save(path);
}

void read_learned(const Path& path) {
  const distill::Learned learned = distill::Learned::load(path);
  agreement_on(learned.samples, learned.student);
}

void write_ranges(const Path& path) {
  nets::write_calibration({nets::find_built_in("detr-resnet-50"), {{"stem", {-1, 2}}}, {{"stem", {1, 2}}}, {"head"}},
                          path);
}

void write_views(const Path& path) {
  discover::SeenTrack track = discover::made_up_tracks({1}).front();
  track.label = "car";
  track.views.front().bystanders = {{2, {5, 6, 7, 8}}};
  pipeline::ViewStore(path.parent_path()).write(1, std::array{&std::as_const(track)});
}

void read_views(const Path& path) {
  pipeline::ViewStore store(path.parent_path());
  typical_of(store.read({1}).at(1));
  store.thumbnail(1);
}

void write_names(const Path& path) {
  std::vector<discover::SeenTrack> tracks = discover::made_up_tracks({1, 1});
  tracks[1].views.front().descriptor.outline.back() = 1;  // One that was not traced is known by its look.
  ThreadPool pool;
  TensorFileWriter file(kFormat);
  discover::Recogniser(std::vector<discover::NamedTracks>{{"a", {&tracks[0]}}, {"b", {&tracks[1]}}}, pool).save(file);
  file.write(path);
}

void read_names(const Path& path) {
  const discover::Recogniser recogniser{TensorFile(path, kFormat)};
  for (const discover::SeenTrack& track : discover::made_up_tracks({1, 1})) {
    const std::optional<int> name = recogniser.recognise(typical_of(track), "car");
    must_hold(!name || *name < std::ssize(recogniser.names()), "an answer is one of the names");
  }
}

std::vector<std::string> sample_onnx() {
  using nets::protobuf::Message;
  namespace onnx = nets::onnx;
  Message weights;
  weights.integer(onnx::tensor::dims, 2).integer(onnx::tensor::dims, 2).integer(onnx::tensor::data_type, 3);
  Message graph;
  graph.message(onnx::graph::initializer, weights.text(onnx::tensor::raw_data, "\1\2\3\4").real(20, 1));
  graph.message(onnx::graph::node, Message().text(onnx::node::op_type, "QuantizeLinear"));
  return {Message().integer(onnx::model::ir_version, 9).message(onnx::model::graph, graph).bytes};
}

void read_onnx(std::string_view bytes) {
  nets::check_onnx(bytes, "model.onnx");
  nets::precision_of(bytes);
  nets::has_narrow_weights(bytes);
}

}  // namespace

std::vector<Target> model_targets() {
  return {stored("tensor-file", write_tensors, read_tensors),
          stored("scene-model", write_scene_model, read_scene_model),
          stored("learned-detector", write_learned, read_learned),
          stored("calibration", write_ranges, [](const Path& path) { nets::read_calibration(path).checksum(); }),
          stored("track-views", write_views, read_views),
          stored("names-model", write_names, read_names),
          {"onnx", sample_onnx, read_onnx}};
}

}  // namespace stillwatch::fuzz
