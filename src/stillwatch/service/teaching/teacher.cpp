#include "stillwatch/service/teaching/teacher.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/events/clock.h"
#include "stillwatch/service/names.h"
#include "stillwatch/service/teaching/frame_file.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

/// A new model judges so many waiting frames for each look of the camera.
constexpr int kJudgedAtOnce = 8;

std::set<fs::path> files_of(const Course& course, const CourseFolder& folder) {
  std::set<fs::path> files;
  for (const Course::Frame& frame : course.frames) files.insert(folder.frame(frame.id));
  for (const auto& model : {course.candidate, course.current, course.previous}) {
    if (model) files.insert(folder.model(model->id));
  }
  return files;
}

int id_in_use(const Course& course) { return course.current ? course.current->id : 0; }

}  // namespace

Teacher::Teacher(std::string camera, const fs::path& data, Site& site, nets::RuntimeOptions runtime)
    : camera_(std::move(camera)),
      folder_{data / "teaching" / id_of(camera_)},
      installed_(Site::taught_model(data, camera_)),
      site_(site),
      runtime_(std::move(runtime)),
      course_(Course::load(folder_.course())) {
  album_.follow(course_, folder_);
}

bool Teacher::is_gathering() const {
  const std::lock_guard lock(mutex_);
  return !course_.states.empty();
}

Teacher::Status Teacher::status() const {
  const std::lock_guard lock(mutex_);
  return {course_, album_.queue(course_), album_.verdicts(), job_, problem_};
}

std::shared_ptr<const image::Picture> Teacher::picture(int frame) const {
  const fs::path file = folder_.frame(frame);
  return fs::exists(file) ? read_frame(file, plan()->config.layout.privacy, false).frame.picture : nullptr;
}

std::shared_ptr<const CameraPlan> Teacher::plan() const {
  const std::shared_ptr<const Camera> camera = site_.camera(camera_);
  if (!camera) throw Error("the camera has been removed");
  return camera->plan();
}

void Teacher::see(const Onlooker::Look& look) {
  if (look.first) glimpser_ = scene::Glimpser({}, look.frame.time);
  try {
    if (const std::optional<scene::Glimpse> glimpse = glimpser_.add(look.frame)) gather(*glimpse, look.state);
    judge_waiting();
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    problem_ = error.what();
  }
}

void Teacher::gather(const scene::Glimpse& glimpse, const CameraState& state) {
  const cv::Mat miniature = miniature_of(*glimpse.frame.picture);
  const float doubt = state.plan->taught && state.scene ? 1 - state.scene->confidence : 1;
  const std::lock_guard lock(mutex_);
  if (course_.states.empty()) return;
  present_ = glimpse;
  const Album::Admission admission = album_.admit({sketch_of(miniature, course_.region), doubt}, course_);
  if (!admission.keep) return;
  Course course = course_;
  std::erase_if(course.frames, [&](const Course::Frame& frame) { return frame.id == admission.displaced; });
  course.frames.push_back({course.next_id++, state.time});
  write_frame(folder_.frame(course.frames.back().id), glimpse);
  commit(std::move(course));
  problem_.clear();
}

void Teacher::judge_waiting() {
  for (int i = 0; i < kJudgedAtOnce; ++i) {
    std::unique_lock lock(mutex_);
    const std::optional<int> frame = album_.unjudged(course_);
    const int model = id_in_use(course_);
    const std::shared_ptr<const CameraPlan> now = plan();
    if (!frame || !now->taught) return;
    lock.unlock();
    Verdict verdict{scene::kUnknown};
    try {
      const bool motion = now->scene->model->heads.uses_motion();
      verdict = verdict_on(read_frame(folder_.frame(*frame), now->config.layout.privacy, motion), *now->scene);
    } catch (const InputError& error) {
      spdlog::debug("not judged: {}", error.what());
    }
    lock.lock();
    if (id_in_use(course_) == model) album_.set_verdict(*frame, verdict);
  }
}

void Teacher::set_up(std::vector<std::string> states, const std::map<std::string, std::string>& renamed,
                     Region region) {
  sketch_of(cv::Mat::zeros(16, 16, CV_8UC3), region);  // Refuses a region that covers nothing.
  const std::lock_guard lock(mutex_);
  const auto same_point = [](Point a, Point b) { return a.x == b.x && a.y == b.y; };
  const bool same_region = std::ranges::equal(region.corners, course_.region.corners, same_point);
  Course course = course_;
  course.set_states(std::move(states), renamed);
  course.region = std::move(region);
  course.candidate.reset();
  commit(std::move(course));
  if (same_region) return;
  album_.forget_sketches();
  album_.follow(course_, folder_);
}

void Teacher::forget() {
  const std::lock_guard lock(mutex_);
  commit({.next_id = course_.next_id});
  present_.reset();
  if (!working_) job_.reset();
}

void Teacher::label(int frame, const std::string& state) {
  const std::lock_guard lock(mutex_);
  Course course = course_;
  course.label(frame, state);
  commit(std::move(course));
  refeed_if_wrong(frame, state);
}

void Teacher::label_present(const std::string& state) {
  const std::lock_guard lock(mutex_);
  require(present_.has_value(), "the camera has not sent a picture yet");
  require(!state.empty(), "say which state it is");
  Course course = course_;
  const int id = course.next_id++;
  course.frames.push_back({id, events::clock_now()});
  course.label(id, state);
  write_frame(folder_.frame(id), *present_);
  commit(std::move(course));
  refeed_if_wrong(id, state);
}

void Teacher::refeed_if_wrong(int frame, const std::string& state) {
  const bool was_right = album_.verdicts().contains(frame) && album_.verdicts().at(frame).state == state;
  if (!state.empty() && !was_right && course_.can_refeed()) start(Work::refeed);
}

void Teacher::remove(int frame) {
  const std::lock_guard lock(mutex_);
  Course course = course_;
  std::erase_if(course.frames, [&](const Course::Frame& one) { return one.id == frame; });
  commit(std::move(course));
}

void Teacher::train() {
  const std::lock_guard lock(mutex_);
  require(!course_.states.empty(), "name the states first");
  for (const std::string& state : course_.states) {
    require(std::ranges::count(course_.frames, state, &Course::Frame::state) >= kLeastLabels,
            "\"{}\" needs at least {} labelled frames", state, kLeastLabels);
  }
  start(Work::train);
}

void Teacher::adopt_candidate() {
  const std::lock_guard lock(mutex_);
  require(course_.candidate.has_value(), "train a model first");
  Course course = course_;
  course.previous = std::exchange(course.current, std::exchange(course.candidate, {}));
  commit(std::move(course));
}

void Teacher::restore() {
  const std::lock_guard lock(mutex_);
  require(course_.current || course_.previous, "there is no previous model");
  Course course = course_;
  std::swap(course.current, course.previous);
  commit(std::move(course));
}

void Teacher::commit(Course course) {
  const bool switches = id_in_use(course) != id_in_use(course_);
  try {
    if (switches) install(course.current);
    course.save(folder_.course());
  } catch (const std::exception&) {
    if (switches) install(course_.current);
    throw;
  }
  const std::set<fs::path> kept = files_of(course, folder_);
  for (const fs::path& file : files_of(course_, folder_)) {
    std::error_code ignored;
    if (!kept.contains(file)) fs::remove(file, ignored);
  }
  course_ = std::move(course);
  if (switches) album_.forget_verdicts();
  album_.follow(course_, folder_);
}

void Teacher::install(const std::optional<Course::Model>& model) {
  if (model) {
    write_file(installed_, read_file(folder_.model(model->id)));
  } else {
    fs::remove(installed_);
  }
  site_.change([](Overlay& /*overlay*/, const Config& /*config*/) {});
}

void Teacher::start(Work work) {
  wanted_.insert(work);
  if (std::exchange(working_, true)) return;
  job_ = Job{work};
  worker_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Teacher::run(const std::stop_token& stop) {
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

fit::Refeed::Outcome Teacher::carry_out(Work work, const Progress& progress) {
  std::unique_lock lock(mutex_);
  if (work == Work::refeed && !course_.can_refeed()) return fit::Refeed::Outcome::not_needed;
  const int id = course_.next_id++;
  const Course begun = course_;
  lock.unlock();
  Fitting fitting{begun, folder_, plan()->config.layout.privacy, runtime_};
  fitting.runtime.progress = progress;
  Fitted fitted = work == Work::train ? train_course(fitting) : refeed_course(fitting);
  if (!fitted.model) return fitted.outcome;

  lock.lock();
  if (course_.states != begun.states || (work == Work::refeed && id_in_use(course_) != id_in_use(begun))) {
    throw Error("the states or the model were changed meanwhile");
  }
  fitted.model->save(folder_.model(id));
  fitted.report.id = id;
  Course course = course_;
  if (work == Work::train) {
    course.candidate = fitted.report;
  } else {
    course.previous = std::exchange(course.current, fitted.report);
  }
  commit(std::move(course));
  return fitted.outcome;
}

}  // namespace stillwatch::service
