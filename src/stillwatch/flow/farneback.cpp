#include "stillwatch/flow/farneback.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/flow/expander.h"
#include "stillwatch/flow/refiner.h"

namespace stillwatch::flow {
namespace {

/// A smaller band takes less time than waking a thread for it.
constexpr size_t kSmallestBand = 12'000;
/// Up to this area, a sweep for each iteration is as fast as one sweep for all, which keeps a window for each.
constexpr size_t kLargestCachedLevel = 500'000;
constexpr int kLongestChain = 8;

const Kernels& kernels_named(const std::string& name) {
  for (const Kernels& kernels : supported_kernels()) {
    if (name.empty() || name == kernels.name) return kernels;
  }
  throw Error("flow cannot use {} on this processor, only {}", name, join(instruction_sets(), ", "));
}

void check_size(GreyView frame) {
  if (std::min(frame.width, frame.height) < 1 || std::max(frame.width, frame.height) > kLongestSide) {
    throw Error("flow needs frames with sides from 1 to {} px, not {}x{}", kLongestSide, frame.width, frame.height);
  }
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels& kernels : supported_kernels()) names.emplace_back(kernels.name);
  return names;
}

class Farneback::State {
 public:
  State(const Options& options, const Kernels& kernels)
      : options_(options), kernels_(kernels), filters_(fit_filters(options)) {}

  const Field& compute(GreyView previous, GreyView current, ThreadPool& pool) {
    restart();
    plan(current);
    for (int i = level_count_ - 1; i >= 0; --i) {
      int32_t* before = levels_[i].before.reserve(kCoefficientWords * levels_[i].area());
      int32_t* kept = i + 1 == level_count_ ? levels_[i].kept.reserve(kCoefficientWords * levels_[i].area()) : nullptr;
      const Lookup after = lookup_for(levels_[i]);
      for_each_band(levels_[i], pool, [&](Worker& worker, Band band) {
        worker.expander.run(previous, levels_[i], band, before, {});
        worker.expander.run(current, levels_[i], band, kept, after);
      });
      refine(i, after, pool);
    }
    return field_;
  }

  const Field* next(GreyView frame, ThreadPool& pool) {
    const bool follows = in_sequence_ && frame.width == field_.width && frame.height == field_.height;
    restart();
    plan(frame);
    for (int i = level_count_ - 1; i >= 0; --i) {
      int32_t* kept = levels_[i].kept.reserve(kCoefficientWords * levels_[i].area());
      const Lookup after = follows ? lookup_for(levels_[i]) : Lookup{};
      for_each_band(levels_[i], pool,
                    [&](Worker& worker, Band band) { worker.expander.run(frame, levels_[i], band, kept, after); });
      if (follows) refine(i, after, pool);
      std::swap(levels_[i].before, levels_[i].kept);
    }
    in_sequence_ = true;
    return follows ? &field_ : nullptr;
  }

  void restart() { in_sequence_ = false; }

 private:
  struct LevelData : Level {
    Buffer<int32_t> before;  ///< The earlier frame's coefficients.
    Buffer<int32_t> kept;    ///< The later frame's, for when it is the earlier one.
    Buffer<float> result;
  };
  struct Worker {
    Expander expander;
    Refiner refiner;
  };

  void plan(GreyView frame) {
    check_size(frame);
    if (frame.width == field_.width && frame.height == field_.height) return;
    field_.width = 0;  // Marks the plan as invalid until it is complete.
    const std::vector<LevelShape> shapes = pyramid_shape(frame.width, frame.height, options_);
    level_count_ = static_cast<int>(shapes.size());
    levels_.resize(std::max(levels_.size(), shapes.size()));
    for (int i = 0; i < level_count_; ++i) levels_[i].plan(shapes, i, kernels_.lanes);
    field_.u.resize(static_cast<size_t>(frame.width) * frame.height);
    field_.v.resize(field_.u.size());
    field_.height = frame.height;
    field_.width = frame.width;
  }

  Lookup lookup_for(const Level& level) {
    // Even in a single row, the kernels read two.
    const size_t area = level.area(std::max(level.height, 2));
    int32_t* words = lookup_.reserve(kCoefficientWords * area);
    return {words, words + 2 * area, level.height};
  }

  Planes result_of(int index) {
    if (index == 0) return {field_.u.data(), field_.v.data(), field_.width, field_.height};
    if (index == level_count_) return {};
    LevelData& level = levels_[index];
    float* values = level.result.reserve(2 * level.area());
    return {values, values + level.area(), level.strips.width, level.height};
  }

  void refine(int index, Lookup after, ThreadPool& pool) {
    const LevelData& level = levels_[index];
    Iteration iteration{.before = level.before.data(),
                        .after = level.kept.data(),
                        .lookup = after,
                        .from_coarser = result_of(index + 1)};
    const bool alone = band_count(level, pool) == 1;
    if (alone && level.area() > kLargestCachedLevel && options_.iterations <= kLongestChain) {
      return refine_in_one_sweep(index, iteration);
    }
    // Bands read each other's edges, so they cannot work in place.
    for (int i = 0; i < options_.iterations; ++i) {
      const bool last = i + 1 == options_.iterations;
      iteration.from_strips = iteration.to_strips;
      iteration.to_strips = last ? nullptr : flow_[alone ? 0 : i % 2].reserve(2 * level.area());
      if (last) iteration.to_planes = result_of(index);
      for_each_band(level, pool, [&](Worker& worker, Band band) {
        worker.refiner.start(level, iteration, band);
        worker.refiner.finish();
      });
    }
  }

  /// Each iteration follows a few rows behind the one before, so the coefficients come from memory only once.
  void refine_in_one_sweep(int index, Iteration iteration) {
    while (std::ssize(chain_) < options_.iterations)
      chain_.emplace_back(kernels_, options_, coefficient_scale(filters_));
    for (Refiner& refiner : chain_) {
      if (&refiner == &chain_.back()) iteration.to_planes = result_of(index);
      refiner.start(levels_[index], iteration, {0, levels_[index].height});
      iteration.from_refiner = &refiner;
    }
    chain_.back().finish();
  }

  static int band_count(const Level& level, const ThreadPool& pool) {
    const int worthwhile = std::min<int>(level.area() / kSmallestBand, level.height / Refiner::kFreshRows);
    return std::clamp(worthwhile, 1, pool.threads());
  }

  template <class Work>
  void for_each_band(const Level& level, ThreadPool& pool, const Work& work) {
    const int count = band_count(level, pool);
    while (std::ssize(workers_) < count) {
      workers_.push_back({{kernels_, filters_}, {kernels_, options_, coefficient_scale(filters_)}});
    }
    const auto start = [&](int band) {
      constexpr int kRows = Refiner::kFreshRows;
      return band == count ? level.height : (level.height * band / count + kRows / 2) / kRows * kRows;
    };
    pool.for_each(count, [&](int band) { work(workers_[band], Band{start(band), start(band + 1)}); });
  }

  Options options_;
  const Kernels& kernels_;
  FitFilters filters_;

  std::vector<LevelData> levels_;  ///< Any past level_count_ keep their buffers for a larger frame.
  int level_count_ = 0;
  std::vector<Worker> workers_;
  std::vector<Refiner> chain_;
  Buffer<int32_t> lookup_;
  Buffer<float> flow_[2];
  Field field_;
  bool in_sequence_ = false;
};

Farneback::Farneback(const Options& options, const std::string& instruction_set) {
  options.check();
  state_ = std::make_unique<State>(options, kernels_named(instruction_set));
}

Farneback::~Farneback() = default;
Farneback::Farneback(Farneback&&) noexcept = default;
Farneback& Farneback::operator=(Farneback&&) noexcept = default;

const Field& Farneback::compute(GreyView previous, GreyView current, ThreadPool& pool) {
  if (previous.width != current.width || previous.height != current.height) {
    throw Error("flow needs frames of one size, not {}x{} and {}x{}", previous.width, previous.height, current.width,
                current.height);
  }
  return state_->compute(previous, current, pool);
}

const Field* Farneback::next(GreyView frame, ThreadPool& pool) { return state_->next(frame, pool); }

void Farneback::restart() { state_->restart(); }

}  // namespace stillwatch::flow
