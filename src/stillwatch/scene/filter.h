#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "stillwatch/config/field.h"
#include "stillwatch/scene/heads.h"
#include "stillwatch/scene/novelty_detector.h"

namespace stillwatch::scene {

/// The prediction for one frame by itself.
struct Observation {
  double time = 0;
  std::vector<float> probabilities;
  Sight sight = Sight::familiar;
};

struct Answer {
  std::optional<int> state;          ///< Nothing means unknown.
  std::vector<float> probabilities;  ///< They add up to 1, and are equal where the state is unknown.

  static Answer of(const Observation& observation);
  float confidence() const { return state ? probabilities[*state] : 0; }
};

/// The logarithm of the paper's u for each state: u₁ = p₁, and uₖ = uₖ₋₁·pₖ / (uₖ₋₁·pₖ + accuracy).
std::vector<double> log_paper_fold(const std::deque<Observation>& window, double accuracy);

struct FilterOptions {
  Method method = Method::automatic;
  /// Only so many frames count, up to the newest. Without it the paper's method takes 7, as its authors did, and the
  /// default lets the past fade with time.
  std::optional<int> window;

  config::Fields fields();
  void check() const { config::check(*this); }
};

/// Temporal smoothing of one camera's predictions.
class Filter {
 public:
  /// `accuracy` is the model's, which the paper's method needs.
  Filter(const FilterOptions& options, double accuracy);

  /// Times must not go back.
  Answer add(const Observation& observation);
  /// What log_paper_fold gave last, under the paper's method.
  const std::vector<double>& log_fold() const { return log_fold_; }

 private:
  /// The default method.
  class Belief {
   public:
    Answer add(const Observation& observation);

   private:
    void update(std::span<const float> probabilities, double elapsed);
    Answer answer() const;

    std::vector<double> chain_;
    std::vector<double> mean_;
    double frames_ = 0;
    double time_ = 0;
  };

  FilterOptions options_;
  double accuracy_;
  std::deque<Observation> window_;
  std::vector<double> log_fold_;
  Belief belief_;
};

}  // namespace stillwatch::scene
