#include "stillwatch/service/teaching/labelling_session.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/events/clock.h"
#include "stillwatch/pipeline/damaged_files.h"
#include "stillwatch/service/teaching/frame_file.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

/// How many waiting frames a new model classifies for each look of the camera.
constexpr int kClassifiedAtOnce = 8;

std::set<fs::path> files_of(const LabelSet& label_set, const LabelSetFolder& folder) {
  std::set<fs::path> files;
  for (const LabelSet::Frame& frame : label_set.frames) files.insert(folder.frame(frame.id));
  for (const auto& model : {label_set.candidate, label_set.current, label_set.previous}) {
    if (model) files.insert(folder.model(model->id));
  }
  return files;
}

LabelSet recover_label_set(const LabelSetFolder& folder) {
  LabelSet label_set;
  const auto load = [&] { label_set = LabelSet::load(folder.label_set()); };
  // The whole folder goes, since a new label set would write over the frames.
  if (!pipeline::load_or_set_aside(folder.path, "Mend its course.json and move it back, or teach the camera again.",
                                   load) &&
      fs::exists(folder.path))
    throw Error("{} cannot be read", folder.label_set().string());
  for (std::optional<LabelSet::Model>* model : {&label_set.candidate, &label_set.current, &label_set.previous}) {
    if (!*model) continue;
    const fs::path file = folder.model((*model)->id);
    if (fs::exists(file))
      pipeline::load_or_set_aside(file, "Train the camera again in the page.", [&] { scene::Model::load(file); });
    if (!fs::exists(file)) model->reset();
  }
  return label_set;
}

int id_in_use(const LabelSet& label_set) { return label_set.current ? label_set.current->id : 0; }

}  // namespace

LabellingSession::LabellingSession(std::string camera, const fs::path& data, Site& site, nets::RuntimeOptions runtime)
    : camera_(std::move(camera)),
      folder_{teaching_folder(data, camera_)},
      installed_(taught_model(data, camera_)),
      site_(site),
      runtime_(std::move(runtime)),
      label_set_(recover_label_set(folder_)) {
  queue_.follow(label_set_, folder_, privacy_);
}

bool LabellingSession::is_gathering() const {
  const std::lock_guard lock(mutex_);
  return !label_set_.states.empty();
}

LabellingSession::Status LabellingSession::status() const {
  const std::lock_guard lock(mutex_);
  return {label_set_, queue_.queue(label_set_), queue_.predictions(), job_, problem_};
}

std::shared_ptr<const image::Picture> LabellingSession::picture(int frame) const {
  const fs::path file = folder_.frame(frame);
  return fs::exists(file) ? read_frame(file, plan()->config.layout.privacy, false).frame.picture : nullptr;
}

std::shared_ptr<const CameraPlan> LabellingSession::plan() const {
  const std::shared_ptr<const Camera> camera = site_.camera(camera_);
  if (!camera) throw Error("the camera has been removed");
  return camera->plan();
}

void LabellingSession::see(const FrameObserver::Look& look) {
  if (look.first) sampler_ = scene::FramePairSampler({}, look.frame.time);
  try {
    if (const std::optional<scene::FramePair> pair = sampler_.add(look.frame)) gather(*pair, look.state);
    classify_waiting();
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    problem_ = error.what();
  }
}

void LabellingSession::gather(const scene::FramePair& pair, const CameraState& state) {
  const cv::Mat miniature = miniature_of(*pair.frame.picture);
  const float doubt = state.plan->setup.scene_is_taught && state.scene ? 1 - state.scene->confidence : 1;
  const std::lock_guard lock(mutex_);
  if (label_set_.states.empty()) return;
  present_ = pair;
  if (privacy_ != state.plan->config.layout.privacy) {
    privacy_ = state.plan->config.layout.privacy;
    queue_.forget_sketches();
    queue_.follow(label_set_, folder_, privacy_);
  }
  const LabelQueue::Admission admission = queue_.admit({sketch_of(miniature, label_set_.region), doubt}, label_set_);
  if (!admission.keep) return;
  LabelSet label_set = label_set_;
  std::erase_if(label_set.frames, [&](const LabelSet::Frame& frame) { return frame.id == admission.displaced; });
  label_set.frames.push_back({label_set.next_id++, state.time});
  write_frame(folder_.frame(label_set.frames.back().id), pair);
  commit(std::move(label_set));
  problem_.clear();
}

void LabellingSession::classify_waiting() {
  for (int i = 0; i < kClassifiedAtOnce; ++i) {
    std::unique_lock lock(mutex_);
    const std::optional<int> frame = queue_.unclassified(label_set_);
    const int model = id_in_use(label_set_);
    const std::shared_ptr<const CameraPlan> now = plan();
    if (!frame || !now->setup.scene_is_taught) return;
    lock.unlock();
    StatePrediction prediction{scene::kUnknown};
    try {
      const bool motion = now->setup.scene->model->heads.uses_motion();
      prediction =
          predict_state(read_frame(folder_.frame(*frame), now->config.layout.privacy, motion), *now->setup.scene);
    } catch (const InputError& error) {
      spdlog::debug("not judged: {}", error.what());
    }
    lock.lock();
    if (id_in_use(label_set_) == model) queue_.set_prediction(*frame, prediction);
  }
}

void LabellingSession::set_up(std::vector<std::string> states, const std::map<std::string, std::string>& renamed,
                              Region region) {
  sketch_of(cv::Mat::zeros(16, 16, CV_8UC3), region);  // Refuses a region that covers nothing.
  const std::lock_guard lock(mutex_);
  const bool same_region = region == label_set_.region;
  LabelSet label_set = label_set_;
  label_set.set_states(std::move(states), renamed);
  label_set.region = std::move(region);
  label_set.candidate.reset();
  commit(std::move(label_set));
  if (same_region) return;
  queue_.forget_sketches();
  queue_.follow(label_set_, folder_, privacy_);
}

void LabellingSession::forget() {
  const std::lock_guard lock(mutex_);
  commit({.next_id = label_set_.next_id});
  present_.reset();
  if (!working_) job_.reset();
}

void LabellingSession::label(int frame, const std::string& state) {
  const std::lock_guard lock(mutex_);
  LabelSet label_set = label_set_;
  label_set.label(frame, state);
  commit(std::move(label_set));
  refeed_if_wrong(frame, state);
}

void LabellingSession::label_present(const std::string& state) {
  const std::lock_guard lock(mutex_);
  require(present_.has_value(), "the camera has not sent a picture yet");
  require(!state.empty(), "say which state it is");
  LabelSet label_set = label_set_;
  const int id = label_set.next_id++;
  label_set.frames.push_back({id, events::clock_now()});
  label_set.label(id, state);
  write_frame(folder_.frame(id), *present_);
  commit(std::move(label_set));
  refeed_if_wrong(id, state);
}

void LabellingSession::refeed_if_wrong(int frame, const std::string& state) {
  const bool was_right = queue_.predictions().contains(frame) && queue_.predictions().at(frame).state == state;
  if (!state.empty() && !was_right && label_set_.can_refeed()) start(Work::refeed);
}

void LabellingSession::remove(int frame) {
  const std::lock_guard lock(mutex_);
  LabelSet label_set = label_set_;
  std::erase_if(label_set.frames, [&](const LabelSet::Frame& one) { return one.id == frame; });
  commit(std::move(label_set));
}

void LabellingSession::train() {
  const std::lock_guard lock(mutex_);
  require(!label_set_.states.empty(), "name the states first");
  for (const std::string& state : label_set_.states) {
    require(std::ranges::count(label_set_.frames, state, &LabelSet::Frame::state) >= kLeastLabels,
            "\"{}\" needs at least {} labelled frames", state, kLeastLabels);
  }
  start(Work::train);
}

void LabellingSession::adopt_candidate() {
  const std::lock_guard lock(mutex_);
  require(label_set_.candidate.has_value(), "train a model first");
  LabelSet label_set = label_set_;
  label_set.previous = std::exchange(label_set.current, std::exchange(label_set.candidate, {}));
  commit(std::move(label_set));
}

void LabellingSession::restore() {
  const std::lock_guard lock(mutex_);
  require(label_set_.current || label_set_.previous, "there is no previous model");
  LabelSet label_set = label_set_;
  std::swap(label_set.current, label_set.previous);
  commit(std::move(label_set));
}

void LabellingSession::commit(LabelSet label_set) {
  const bool switches = id_in_use(label_set) != id_in_use(label_set_);
  try {
    if (switches) install(label_set.current);
    label_set.save(folder_.label_set());
  } catch (const std::exception&) {
    if (switches) install(label_set_.current);
    throw;
  }
  const std::set<fs::path> kept = files_of(label_set, folder_);
  for (const fs::path& file : files_of(label_set_, folder_)) {
    std::error_code ignored;
    if (!kept.contains(file)) fs::remove(file, ignored);
  }
  label_set_ = std::move(label_set);
  if (switches) queue_.forget_predictions();
  queue_.follow(label_set_, folder_, privacy_);
}

void LabellingSession::install(const std::optional<LabelSet::Model>& model) {
  if (model) {
    write_file(installed_, read_file(folder_.model(model->id)));
  } else {
    fs::remove(installed_);
  }
  site_.change([](Overlay& /*overlay*/, const Config& /*config*/) {});
}

void LabellingSession::start(Work work) {
  wanted_.insert(work);
  if (std::exchange(working_, true)) return;
  job_ = Job{work};
  worker_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void LabellingSession::run(const std::stop_token& stop) {
  const Progress progress = [&, go_on = until_stopped(stop)](std::string_view step, double done, double total) {
    go_on(step, done, total);
    const std::lock_guard lock(mutex_);
    job_->step = step;
    job_->share = total > 0 ? done / total : 0;
  };
  std::unique_lock lock(mutex_);
  while (!wanted_.empty() && !stop.stop_requested()) {
    Job job{wanted_.extract(wanted_.begin()).value()};
    job_ = job;
    lock.unlock();
    try {
      job.outcome = carry_out(job.work, progress);
    } catch (const std::exception& error) {
      job.error = error.what();
    }
    lock.lock();
    job_ = job;
  }
  working_ = false;
}

fit::Refeed::Outcome LabellingSession::carry_out(Work work, const Progress& progress) {
  std::unique_lock lock(mutex_);
  if (work == Work::refeed && !label_set_.can_refeed()) return fit::Refeed::Outcome::not_needed;
  const int id = label_set_.next_id++;
  const LabelSet begun = label_set_;
  lock.unlock();
  Fitting fitting{begun, folder_, plan()->config.layout.privacy, runtime_};
  fitting.runtime.progress = progress;
  Fitted fitted = work == Work::train ? train_model(fitting) : refeed_model(fitting);
  if (!fitted.model) return fitted.outcome;

  lock.lock();
  if (label_set_.states != begun.states || (work == Work::refeed && id_in_use(label_set_) != id_in_use(begun))) {
    throw Error("the states or the model were changed meanwhile");
  }
  fitted.model->save(folder_.model(id));
  fitted.report.id = id;
  LabelSet label_set = label_set_;
  if (work == Work::train) {
    label_set.candidate = fitted.report;
  } else {
    label_set.previous = std::exchange(label_set.current, fitted.report);
  }
  commit(std::move(label_set));
  return fitted.outcome;
}

}  // namespace stillwatch::service
