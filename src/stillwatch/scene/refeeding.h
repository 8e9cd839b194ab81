#pragma once

#include "stillwatch/fit/refeed.h"
#include "stillwatch/scene/training.h"

namespace stillwatch::scene {

struct RefeedOptions {
  Method method = Method::automatic;
  double quality = kUsualQuality;
};

struct Refeeding {
  /// The old model's states, and then any that the lessons add. The guesses refer to these.
  std::vector<std::string> states;
  std::vector<Guess> before;  ///< The old model's.
  double accuracy = 0;        ///< Its share of the new frames. An unknown is a mistake.
  fit::Refeed gate;
  std::optional<Model> model;  ///< The one to use from now on, if it is a new one.
};

/// Scores a model, which must have its examples, on new lessons, and retrains it if it falls short.
///
/// The default refits to the earlier examples and all the new frames, with the mistakes weighing double. Mistakes alone
/// would not do: where a model calls everything a jam, they hold no jam, and would teach it that there is none. The
/// paper's method goes on training on the mistakes alone, and is judged on new lessons only, whatever it forgets.
Refeeding refeed(const Model& model, std::vector<Lesson> lessons, LessonOptions reading,
                 const RefeedOptions& options = {});

}  // namespace stillwatch::scene
