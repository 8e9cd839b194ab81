#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/fit/head.h"
#include "stillwatch/scene/blend.h"
#include "stillwatch/scene/example.h"

namespace stillwatch::scene {

enum class Method { automatic, paper };
inline constexpr std::array<std::string_view, 2> kMethodNames = {"auto", "paper"};

/// What turns features into the probability of each state. By default that is a linear head on every view, blended. In
/// the paper it is one head on the mean view: dense 256, dropout 0.5, softmax.
struct Heads {
  std::vector<View> views;  ///< Motion, if it is among them, is the last.
  std::vector<fit::Head> heads;
  Blend still;   ///< Of the heads that need no motion.
  Blend moving;  ///< Of all.

  bool uses_motion() const { return views.back() == View::motion; }
  std::vector<float> probabilities(const Features& features) const;
};

struct FittedHeads {
  Heads heads;
  /// Each example's out-of-fold probabilities: from heads that were fitted and blended without its fold.
  fit::Matrix held_out;
};

FittedHeads fit_heads(std::span<const Example> examples, int states, Method method, ThreadPool& pool,
                      const Progress& progress = no_progress);

/// Goes on training on these examples alone, as the paper's reFeed does.
void tune_heads(Heads& heads, std::span<const Example> examples, ThreadPool& pool);

}  // namespace stillwatch::scene
