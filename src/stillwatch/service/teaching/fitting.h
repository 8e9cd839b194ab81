#pragma once

#include "stillwatch/fit/refeed.h"
#include "stillwatch/scene/model.h"
#include "stillwatch/service/teaching/label_set.h"

// Turns a LabelSet into a model, by the same code as `stillwatch train` and `stillwatch refeed`.
namespace stillwatch::service {

/// The files of one camera's LabelSet, with its frames and models.
struct LabelSetFolder {
  std::filesystem::path path;

  std::filesystem::path label_set() const { return path / "course.json"; }
  std::filesystem::path frame(int id) const { return path / (std::to_string(id) + ".frame"); }
  std::filesystem::path model(int id) const { return path / (std::to_string(id) + ".model"); }
};

struct Fitting {
  const LabelSet& label_set;
  LabelSetFolder folder;
  std::vector<Region> privacy;
  nets::RuntimeOptions runtime;  ///< Its progress callback reports all the work.
};

struct Fitted {
  std::optional<scene::Model> model;
  LabelSet::Model report;  ///< Without its id.
  fit::Refeed::Outcome outcome = fit::Refeed::Outcome::replaced;
};

/// Each state needs so many labelled frames, or none could be held out.
inline constexpr int kLeastLabels = 3;

Fitted train_model(const Fitting& fitting);
/// Scores the model in use on the labels added since it was trained, and retrains it if it gets any wrong.
Fitted refeed_model(const Fitting& fitting);

}  // namespace stillwatch::service
