#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/thread_pool.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/scene/example.h"

namespace stillwatch::scene {

/// A still or a clip that shows one state throughout.
struct Lesson {
  using Visit = std::function<void(const FramePair&)>;

  std::string name;
  std::string label;
  /// Visits the same frame pairs each time. If it throws an InputError, the lesson is skipped.
  std::function<void(const FramePairOptions&, const Visit&)> read;

  /// A lesson that is already in memory. A still is FramePair{{.picture = picture}}.
  static Lesson of(std::string name, std::string label, FramePair pair);
};

struct LessonOptions {
  FramePairOptions frame_pairs;
  Region region;
  nets::RuntimeOptions runtime;
  /// Reads the running cost by which backbones are compared: joules where there is a sensor.
  std::function<double()> meter = process_cpu_seconds;
  Progress progress = no_progress;
};

/// Turns lessons into examples, with a lesson to each core. No frame passes through the same backbone twice, however
/// many models are trained from it.
class Lessons {
 public:
  Lessons(std::vector<Lesson> lessons, LessonOptions options);

  const Lesson& operator[](int index) const { return lessons_[index]; }
  std::vector<int> all() const;
  const LessonOptions& options() const { return options_; }
  ThreadPool& pool() { return pool_; }

  /// The examples of some lessons, in order. `input` is the lesson's index; `state` and `fold` are not set.
  std::vector<Example> examples(const BackboneSource& backbone, std::span<const int> indices);
  /// The same examples as another backbone sees them.
  std::vector<Example> seen_by(const BackboneSource& backbone, std::vector<Example> examples);

  const Describer& describer(const BackboneSource& backbone) { return work_of(backbone).describer; }
  /// What the meter has counted for each picture that this backbone has described.
  double cost_per_picture(const BackboneSource& backbone);
  /// One line for each lesson that could not be read, which names it and the cause.
  std::vector<std::string> skipped() const;

 private:
  using ByFrame = std::map<int64_t, std::shared_ptr<const Features>>;
  struct Work {
    Describer describer;
    std::vector<ByFrame> features;  ///< For each lesson.
    double cost = 0;
  };
  struct Contents {
    bool known = false;
    std::vector<int64_t> frames;
    std::string failure;
  };
  /// The frames wanted of each lesson. An empty list means all.
  using Wanted = std::map<int, std::vector<int64_t>>;

  Work& work_of(const BackboneSource& backbone);
  void describe(Work& work, const Wanted& wanted);
  void describe(Work& work, int lesson, const std::vector<int64_t>& frames, const std::function<void()>& tick);

  std::vector<Lesson> lessons_;
  LessonOptions options_;
  ThreadPool pool_;
  std::vector<Contents> contents_;
  std::map<std::string, Work> work_;
};

}  // namespace stillwatch::scene
