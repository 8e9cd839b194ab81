#include "stillwatch/pipeline/locate_options.h"

#include <array>

#include "stillwatch/core/error.h"

namespace stillwatch::pipeline {

config::Fields LocateOptions::fields() {
  using config::in_group;
  using config::Range;
  using enum config::Scope;
  static constexpr std::array<std::string_view, 2> kMethods = {"auto", "paper"};
  config::Fields all = {
      {"method", config::one_of(method, kMethods), "auto follows objects through time; paper is the published method"},
      {"rate", &rate, "Reports a second", Range::above(0).below()},
      {.name = "names",
       .value = &names,
       .help = "A folder of stillwatch discover, whose names label what they fit",
       .scope = site,
       .names_input = true},
  };
  all.append_range(detector.fields());
  all.append_range(read.fields());
  all.push_back({.name = "frozen_after",
                 .value = &frozen_after,
                 .help = "Seconds of one picture that count as frozen; 0 never does",
                 .range = Range::from(0, 86400),
                 .scope = camera,
                 .changes_results = false,
                 .group = "Cameras"});
  all.append_range(in_group("What to report", selection.fields()));
  all.append_range(in_group("With --method auto", tracking.fields()));
  config::Fields own_detector = {
      {.name = "learn",
       .value = &learn,
       .help = "Learn one [a live camera does, and a file does not]",
       .scope = camera},
      // Not part of a results folder's settings, since the file changes with every run.
      {.name = "learned",
       .value = &learned,
       .help = "Learn, keep it in this file, and go on from what is there",
       .changes_results = false},
  };
  own_detector.append_range(learning.fields());
  all.append_range(in_group("A small detector of the camera's own", own_detector));
  all.append_range(in_group("With --method paper", paper.fields()));
  return all;
}

void LocateOptions::check() const {
  config::check(*this);
  read.check();
  require(can_learn() || !learn.value_or(!learned.empty()),
          "learning needs `method` auto and a detector to learn from");
}

LocateOptions GivenOptions::on_top_of(LocateOptions options) const {
  const auto is_given = [&](const char* name) { return std::ranges::contains(names, name); };
  // These describe the detector that is replaced.
  if (is_given("detector") && values.detector.name != options.detector.name) {
    options.detector.family.clear();
    options.detector.labels.clear();
  }
  if (is_given("learned")) options.learn = true;
  LocateOptions given = values;
  config::assign(options.fields(), config::named(given.fields(), names));
  // In a configuration file, learn = true means "where possible", so it is no error if learning is not.
  if (!is_given("learn") && !is_given("learned") && !options.can_learn()) options.learn.reset();
  return options;
}

}  // namespace stillwatch::pipeline
