#include "stillwatch/pipeline/bench/flow_bench.h"

#include <limits>
#include <opencv2/video/tracking.hpp>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/flow/farneback.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/frame_streams.h"
#include "stillwatch/synthetic/yard.h"

namespace stillwatch::pipeline {
namespace {

using DecodedFrames = std::vector<std::shared_ptr<const image::Picture>>;
constexpr size_t kFrames = 4;
constexpr double kUntimed = std::numeric_limits<double>::infinity();

DecodedFrames crowded_yard() {
  synthetic::YardOptions options{.size = {1920, 1080}, .actors = {}};
  cv::RNG random(1);
  const auto anywhere = [&] { return Point{random.uniform(0.0F, 1.0F), random.uniform(0.0F, 1.0F)}; };
  for (int i = 0; i < 60; ++i) {
    options.actors.push_back({.kind = static_cast<synthetic::Kind>(i % synthetic::kKinds),
                              .length = random.uniform(0.1F, 0.25F),
                              .path = {{0, anywhere()}, {10, anywhere()}}});
  }
  const synthetic::Yard yard(options);
  DecodedFrames pictures;
  for (const int frame : {0, 1, 11, 12}) pictures.push_back(image::picture_of(yard.render(frame)));
  return pictures;
}

/// Two frames in a row and two more a second later, as far as the input has them.
DecodedFrames pictures_from(const std::string& input) {
  DecodedFrames pictures;
  for (const std::string& file : media::expand_inputs({input})) {
    media::Reader reader(file);
    double last_time = 0;
    for (const image::Frame& frame : frames_of(reader)) {
      if (pictures.size() == 2 && !reader.is_still() && frame.time < last_time + 1) continue;
      pictures.push_back(frame.picture);
      last_time = frame.time;
      if (pictures.size() == kFrames) return pictures;
    }
  }
  if (pictures.size() < 2) throw Error("{}: flow needs two frames", media::redacted(input));
  return pictures;
}

template <class Work>
void keep_fastest(double& least, const Work& work, double (*clock)() = thread_cpu_seconds) {
  const double start = clock();
  work();
  least = std::min(least, clock() - start);
}

flow::Field field_of(const cv::Mat& interleaved) {
  cv::Mat planes[2];
  cv::split(interleaved, planes);
  return {interleaved.cols, interleaved.rows, planes[0].reshape(1, 1), planes[1].reshape(1, 1)};
}

/// Times our flow against OpenCV's, at one size with one set of settings.
class FlowComparison {
 public:
  FlowComparison(Size size, const std::string& settings, const flow::Options& options) : options_(options) {
    for (const std::string& set : flow::instruction_sets()) {
      if (!ours_.empty() && set != "avx2") continue;
      ours_.emplace_back(options, set);
      timings_.push_back({size, settings, set, kUntimed, kUntimed, kUntimed, kUntimed, 0, 0, {0, 1}});
    }
  }

  void run_round(const cv::Mat& previous, const cv::Mat& current, ThreadPool& pool) {
    keep_fastest(timings_.front().opencv, [&] {
      cv::calcOpticalFlowFarneback(previous, current, opencv_flow_, options_.pyr_scale, options_.levels,
                                   options_.winsize, options_.iterations, options_.poly_n, options_.poly_sigma, 0);
    });
    const flow::Field expected = field_of(opencv_flow_);
    const flow::GreyView first = flow::view_of(previous);
    const flow::GreyView second = flow::view_of(current);
    ThreadPool alone;
    for (auto&& [ours, timing] : std::views::zip(ours_, timings_)) {
      timing.opencv = timings_.front().opencv;
      const flow::Agreement agreement = agreement_of(ours.compute(first, second, pool), expected);
      timing.agreement = {std::max(timing.agreement.endpoint_error, agreement.endpoint_error),
                          std::min(timing.agreement.same_mask, agreement.same_mask)};
      keep_fastest(timing.threaded, [&] { ours.compute(first, second, pool); }, wall_seconds);
      keep_fastest(timing.ours, [&] { ours.compute(first, second, alone); });
      ours.next(first, alone);
      keep_fastest(timing.streaming, [&] { ours.next(second, alone); });
    }
  }

  const std::vector<FlowTiming>& timings() const { return timings_; }

 private:
  flow::Options options_;
  std::vector<flow::Farneback> ours_;
  std::vector<FlowTiming> timings_;
  cv::Mat opencv_flow_;
};

}  // namespace

void FlowBenchOptions::check() const {
  require(rounds >= 1, "`rounds` must be 1 or more");
  for (const Size size : sizes) {
    require(std::min(size.width, size.height) >= 64 && std::max(size.width, size.height) <= 8192,
            "the sides of `size` must be from 64 to 8192");
  }
}

std::vector<FlowTiming> bench_flow(const FlowBenchOptions& options, const Progress& progress) {
  options.check();
  const DecodedFrames pictures = options.input.empty() ? crowded_yard() : pictures_from(options.input);
  ThreadPool pool(options.threads);
  const cv::Ptr<cv::DISOpticalFlow> dis[] = {cv::DISOpticalFlow::create(cv::DISOpticalFlow::PRESET_FAST),
                                             cv::DISOpticalFlow::create(cv::DISOpticalFlow::PRESET_MEDIUM)};
  std::vector<FlowTiming> timings;
  int done = 0;
  for (const Size size : options.sizes) {
    FlowComparison comparisons[] = {{size, "usual", {}}, {size, "paper", flow::Options::paper()}};
    double dis_seconds[] = {kUntimed, kUntimed};
    for (int round = 0; round < options.rounds; ++round) {
      progress("timing flow", done++, options.rounds * options.sizes.size());
      const size_t pair = round % (pictures.size() - 1);
      const cv::Mat previous = pictures[pair]->grey(size).clone();
      const cv::Mat current = pictures[pair + 1]->grey(size).clone();
      for (FlowComparison& comparison : comparisons) comparison.run_round(previous, current, pool);
      for (int preset = 0; preset < 2; ++preset) {
        cv::Mat unused;  // DIS would start from a field that it is given.
        keep_fastest(dis_seconds[preset], [&] { dis[preset]->calc(previous, current, unused); });
      }
    }
    for (const FlowComparison& comparison : comparisons) {
      for (const FlowTiming& timing : comparison.timings()) {
        timings.push_back(timing);
        timings.back().dis_fast = dis_seconds[0];
        timings.back().dis_medium = dis_seconds[1];
      }
    }
  }
  return timings;
}

}  // namespace stillwatch::pipeline
