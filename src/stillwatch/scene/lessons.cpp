#include "stillwatch/scene/lessons.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <ranges>

#include "stillwatch/core/error.h"

namespace stillwatch::scene {

Lesson Lesson::of(std::string name, std::string label, FramePair pair) {
  return {std::move(name), std::move(label),
          [pair = std::move(pair)](const FramePairOptions& options, const Visit& visit) {
            visit(options.motion ? pair : FramePair{pair.frame});
          }};
}

Lessons::Lessons(std::vector<Lesson> lessons, LessonOptions options)
    : lessons_(std::move(lessons)),
      options_(std::move(options)),
      pool_(options_.runtime.threads),
      contents_(lessons_.size()) {
  options_.frame_pairs.check();
}

std::vector<int> Lessons::all() const {
  return std::views::iota(0, static_cast<int>(lessons_.size())) | std::ranges::to<std::vector>();
}

Lessons::Work& Lessons::work_of(const BackboneSource& backbone) {
  if (!work_.contains(backbone.name)) {
    nets::RuntimeOptions runtime = options_.runtime;
    runtime.threads = 1;
    work_.emplace(backbone.name,
                  Work{{backbone.load(runtime), options_.region}, std::vector<ByFrame>(lessons_.size())});
  }
  return work_.at(backbone.name);
}

void Lessons::describe(Work& work, int lesson, const std::vector<int64_t>& frames, const std::function<void()>& tick) {
  Contents& contents = contents_[lesson];
  ByFrame& described = work.features[lesson];
  const std::vector<int64_t>& needed = frames.empty() ? contents.frames : frames;
  if (contents.known && std::ranges::all_of(needed, [&](int64_t frame) { return described.contains(frame); })) return;
  try {
    lessons_[lesson].read(options_.frame_pairs, [&](const FramePair& pair) {
      tick();
      const int64_t frame = pair.frame.index;
      if (!contents.known) contents.frames.push_back(frame);
      if (described.contains(frame) || !std::ranges::contains(needed, frame)) return;
      described[frame] = std::make_shared<Features>(work.describer.describe_example(pair));
    });
  } catch (const InputError& error) {
    if (contents.known) throw;
    spdlog::warn("skipped: {}", error.what());
    contents = {.failure = error.what()};
  }
  contents.known = true;
  if (!std::ranges::all_of(needed, [&](int64_t frame) { return described.contains(frame); })) {
    throw Error("{} changed while it was being read", lessons_[lesson].name);
  }
}

void Lessons::describe(Work& work, const Wanted& wanted) {
  const std::vector<Wanted::value_type> jobs(std::from_range, wanted);
  const std::string job = "Looking with " + work.describer.backbone().name();
  const double before = options_.meter();
  std::atomic<int> done = 0;
  const auto tick = [&] { options_.progress(job, done, static_cast<double>(jobs.size())); };
  pool_.for_each(static_cast<int>(jobs.size()), [&](int i) {
    describe(work, jobs[i].first, jobs[i].second, tick);
    ++done;
  });
  work.cost += options_.meter() - before;
}

std::vector<Example> Lessons::examples(const BackboneSource& backbone, std::span<const int> indices) {
  Work& work = work_of(backbone);
  Wanted wanted;
  for (const int lesson : indices) wanted[lesson] = {};
  describe(work, wanted);
  std::vector<Example> examples;
  for (const int lesson : indices) {
    for (const int64_t frame : contents_[lesson].frames) {
      examples.push_back({.features = work.features[lesson].at(frame), .input = lesson, .frame = frame});
    }
  }
  return examples;
}

std::vector<Example> Lessons::seen_by(const BackboneSource& backbone, std::vector<Example> examples) {
  Work& work = work_of(backbone);
  Wanted wanted;
  for (const Example& example : examples) wanted[example.input].push_back(example.frame);
  describe(work, wanted);
  for (Example& example : examples) example.features = work.features[example.input].at(example.frame);
  return examples;
}

double Lessons::cost_per_picture(const BackboneSource& backbone) {
  const Work& work = work_of(backbone);
  size_t pictures = 0;
  for (const ByFrame& described : work.features) pictures += described.size();
  return work.cost / static_cast<double>(std::max<size_t>(pictures, 1));
}

std::vector<std::string> Lessons::skipped() const {
  std::vector<std::string> lines;
  for (const Contents& contents : contents_) {
    if (!contents.failure.empty()) lines.push_back(contents.failure);
  }
  return lines;
}

}  // namespace stillwatch::scene
