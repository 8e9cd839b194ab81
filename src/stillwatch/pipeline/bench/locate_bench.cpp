#include "stillwatch/pipeline/bench/locate_bench.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <opencv2/core.hpp>

#include "stillwatch/core/error.h"
#include "stillwatch/locate/paper_method.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/datasets/labelled_clips.h"
#include "stillwatch/pipeline/locator.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

/// The paper's protocol.
constexpr int kPaperSteps = 800;
constexpr int kPaperWarmUps = 5;
/// What the timed steps of all runs add up to by default, which leaves time for loading.
constexpr double kStudySeconds = 45;
/// By default a stage alone gets this share of a run's steps, which leaves more frames to score.
constexpr double kStageShare = 1.0 / 3;
/// A stage that is timed alone cycles through this many decoded frames.
constexpr int kHeldFrames = 4;

/// Gives an input's frames again and again.
class LoopingReader {
 public:
  LoopingReader(std::string input, media::ReadOptions options)
      : input_(std::move(input)), options_(std::move(options)) {
    reader_.emplace(input_, options_);
    if (reader_->is_live()) throw Error("{}: the study needs a recording, to replay", media::redacted(input_));
  }

  image::Frame next() {
    if (std::optional<image::Frame> frame = reader_->next()) return *frame;
    repeating_ = true;
    if (std::optional<image::Frame> frame = reader_.emplace(input_, options_).next()) return *frame;
    throw Error("{}: it has no frames", media::redacted(input_));
  }

  bool repeating() const { return repeating_; }
  const media::Reader& reader() const { return *reader_; }

 private:
  std::string input_;
  media::ReadOptions options_;
  std::optional<media::Reader> reader_;
  bool repeating_ = false;
};

/// The network's boxes alone, without their names.
std::vector<Located> network_boxes(std::vector<Located> results) {
  for (Located& located : results) {
    std::erase_if(located.objects, [](const Object& object) { return object.source != Source::network; });
    for (Object& object : located.objects) object.label.reset();
  }
  return results;
}

std::optional<double> agreement_of(const std::vector<Located>& results, const std::vector<Located>& baseline) {
  measure::BoxTruth truth{{"object"}, {}};
  for (const Located& located : network_boxes(baseline)) {
    for (const Object& object : located.objects) truth.frames[located.frame].push_back({object.box});
  }
  const measure::BoxScore score = measure::score_boxes(network_boxes(results), truth);
  return score.boxes + score.corloc.objects > 0 ? std::optional(score.f1()) : std::nullopt;
}

class Study {
 public:
  Study(const LocateBenchOptions& options, const Progress& progress)
      : options_(options),
        progress_(progress),
        video_(fs::is_directory(options.input) ? video_of_clip(options.input).string() : options.input),
        read_{.rates = {options.rate}, .threads = options.loading.runtime.threads},
        pool_(read_.threads),
        meter_(options.meter) {
    const fs::path clip = fs::path(video_).parent_path();
    if (fs::exists(clip / "gt/gt.txt") && fs::equivalent(video_of_clip(fs::absolute(video_).parent_path()), video_)) {
      truth_ = measure::read_box_truth(clip);
    }
    LoopingReader loop(video_, read_);
    while (held_.size() < kHeldFrames) held_.push_back(loop.next());
    bench_ = {media::redacted(options.input), read_.threads, options.steps.value_or(0)};
    if (!loop.reader().is_still()) bench_.frames_per_step = std::max(loop.reader().frame_rate() / options.rate, 1.0);
  }

  LocateBench run() {
    const measure::Usage idle = meter_.idle(progress_);
    setups_ = plan_setups(options_);
    for (const BenchSetup& setup : setups_) {
      if (std::optional<Locator> locator = std::nullopt; load(setup, locator)) run_setup(setup, *locator);
    }
    if (bench_.runs.empty()) throw Error("{}", bench_.skipped.front());
    if (const BenchRun* baseline = bench_.baseline()) {
      for (size_t i = 0; i < results_.size(); ++i) {
        bench_.runs[i].agreement = agreement_of(results_[i], results_[baseline - bench_.runs.data()]);
      }
    }
    bench_.meter = measure::MeterRecord::of(meter_, idle, phases_);
    return bench_;
  }

 private:
  /// If an accelerator that the user did not ask for cannot load the network, the setup is skipped.
  bool load(const BenchSetup& setup, std::optional<Locator>& locator) {
    progress_("loading " + name_of(setup, setups_), 0, 0);
    LocateOptions options{.method = LocateMethod::paper, .rate = options_.rate, .detector = options_.loading};
    options.detector.name = setup.detector;
    options.detector.runtime.device = setup.target.device;
    options.detector.runtime.precision = setup.target.precision;
    try {
      locator.emplace(options);
    } catch (const Error& error) {
      if (setup.target.device == nets::Device::cpu || !options_.devices.empty()) throw;
      bench_.skipped.push_back(std::format("{}: {}", name_of(setup, setups_), error.what()));
    }
    return locator.has_value();
  }

  /// The cost of one step, from at least `steps` of them, and from enough to fill the power sensor's shortest window.
  template <class Step>
  measure::Usage cost_of(const std::string& job, int steps, const Step& step) {
    const measure::Meter::Mark from = meter_.mark();
    const double end = wall_seconds() + meter_.shortest_window();
    int64_t done = 0;
    for (; done < steps || wall_seconds() < end; ++done) {
      if (done < steps || done % 1000 == 0) progress_(job, std::min<double>(done, steps), steps);
      step(done);
    }
    return meter_.since(from).per(done);
  }

  const image::Frame& held(int64_t step) const { return held_[step % kHeldFrames]; }

  /// Returns the seconds that its last step took.
  double warm_up(Locator& locator) {
    CameraLocator camera = locator.start(bench_.input, {}, unused_times_);
    double seconds = 0;
    for (int step = 0; step < std::clamp(options_.steps.value_or(0), 2, kPaperWarmUps); ++step) {
      progress_("warming up", 0, 0);
      const double start = wall_seconds();
      camera.look(held(step));
      seconds = wall_seconds() - start;
    }
    return seconds;
  }

  /// Decoding and flow do not depend on the setup, so they are measured once.
  void measure_shared_stages(locate::PaperMethod& method, int steps) {
    const double start = meter_.mark().time;
    LoopingReader loop(video_, read_);
    loop.next();
    decode_ = cost_of("decoding", steps, [&](int64_t) { loop.next(); });
    for (const image::Frame& frame : held_) moving_ = method.flow_proposals(*frame.picture);
    flow_ = cost_of("flow", steps, [&](int64_t step) { method.flow_proposals(*held(step).picture); });
    phases_.push_back({"decode, flow", start, meter_.mark().time});
  }

  std::vector<BenchRun::Stage> measure_stages(const std::string& name, locate::PaperMethod& method, bool has_network,
                                              int steps) {
    std::vector<BenchRun::Stage> stages{{"decode", decode_}};
    std::vector<Object> named;
    const auto propose = [&](int64_t step) { named = method.network_proposals(*held(step).picture); };
    if (has_network) stages.push_back({"network", cost_of(name + ", network", steps, propose)});
    stages.push_back({"flow", flow_});
    stages.push_back({"fusion", cost_of(name + ", fusion", steps, [&](int64_t) { locate::fuse(named, moving_, {}); })});
    return stages;
  }

  void run_setup(const BenchSetup& setup, Locator& locator) {
    const double step_seconds = warm_up(locator);
    if (bench_.steps == 0) {
      // Every run takes the same frames, so that their accuracy compares. Decoding a step is allowed a tenth of a
      // second.
      const double round_seconds = (step_seconds + 0.1) * (1 + kStageShare) * setups_.size();
      bench_.steps = std::clamp(static_cast<int>(kStudySeconds / round_seconds), 3, kPaperSteps);
    }
    const int stage_steps = options_.steps.value_or(std::max(static_cast<int>(bench_.steps * kStageShare), 3));
    const std::shared_ptr<const detect::Detector> borrowed(std::shared_ptr<void>(), locator.detector());
    locate::PaperMethod method({}, std::nullopt, {borrowed, pool_, unused_times_});
    if (bench_.runs.empty()) measure_shared_stages(method, stage_steps);

    const std::string name = name_of(setup, setups_);
    const measure::Meter::Mark from = meter_.mark();
    BenchRun run{setup, measure_stages(name, method, borrowed != nullptr, stage_steps)};
    std::vector<Located>& results = results_.emplace_back();
    CameraLocator camera = locator.start(bench_.input, {}, unused_times_);
    LoopingReader loop(video_, read_);
    // The first frame has no frames to skip before it and no flow, so it is scored but not timed.
    results.push_back(camera.look(loop.next()));
    std::vector<double> seconds;
    run.step = cost_of(name, bench_.steps, [&](int64_t step) {
      const double start = wall_seconds();
      Located located = camera.look(loop.next());
      seconds.push_back(wall_seconds() - start);
      if (step < bench_.steps && !loop.repeating()) results.push_back(std::move(located));
    });
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(seconds, mean, deviation);
    run.noise = deviation[0] / mean[0] / std::sqrt(std::max(static_cast<double>(seconds.size()) - 1, 1.0));
    const measure::Meter::Mark to = meter_.mark();
    run.peak_celsius = meter_.between(from, to).peak_celsius;
    if (truth_) run.score = measure::score_boxes(results, *truth_);
    phases_.push_back({name, from.time, to.time});
    bench_.runs.push_back(std::move(run));
  }

  const LocateBenchOptions& options_;
  const Progress& progress_;
  std::string video_;
  media::ReadOptions read_;
  ThreadPool pool_;
  measure::Meter meter_;
  std::optional<measure::BoxTruth> truth_;
  std::vector<image::Frame> held_;
  std::vector<BenchSetup> setups_;
  StageTimes unused_times_;

  measure::Usage decode_;
  measure::Usage flow_;
  std::vector<Object> moving_;
  std::vector<std::vector<Located>> results_;  ///< Of each run.
  std::vector<measure::TimeChart::Phase> phases_;
  LocateBench bench_;
};

}  // namespace

LocateBench bench_locate(const LocateBenchOptions& options, const Progress& progress) {
  options.check();
  return Study(options, progress).run();
}

}  // namespace stillwatch::pipeline
