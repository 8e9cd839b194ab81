#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

// reFeed: a model is scored on new examples, retrained only if it fails them, and replaced only if that helped.
namespace stillwatch::fit {

/// Two models' scores, from 0 to 1, on the same examples, which neither was fitted to.
struct Comparison {
  double old_model = 0;
  double new_model = 0;
  int examples = 0;
};

struct Trial {
  Comparison recent;   ///< On the new examples.
  Comparison earlier;  ///< On those from before. It may be left empty.
};

struct Refeed {
  enum class Outcome { not_needed, replaced, kept };

  Outcome outcome = Outcome::not_needed;
  std::optional<Trial> trial;  ///< Unless none was needed.
};

/// `score` is the present model's on the new examples, and `quality` is the paper's Q. Under it, `retrain` fits a
/// candidate, which the caller adopts only if the outcome is `replaced`.
Refeed refeed(double score, double quality, const std::function<Trial()>& retrain);

/// A class-balanced replay buffer: chooses at most `limit` examples to keep. Every class gets an equal share, as far as
/// it can fill it, spread evenly over its examples. The indices are in order.
std::vector<int> choose_replay(std::span<const int> labels, int limit);

}  // namespace stillwatch::fit
