#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/scene/filter.h"

namespace stillwatch::scene {

inline const std::string kUnknown = "unknown";

/// A camera's trained scene classifier. It is one file, which works on any machine.
struct Model {
  Method method = Method::automatic;
  BackboneSource backbone;
  Region region;
  std::vector<std::string> states;
  Heads heads;
  NoveltyDetector novelty;
  double accuracy = 0;  ///< On held-out frames.
  /// The features of its training frames, for reFeed to replay.
  std::vector<Example> examples;

  enum class Part {
    whole,
    without_examples,  ///< Enough to classify with, in a tenth of the memory.
  };
  static Model load(const std::filesystem::path& path, Part part = Part::whole);
  /// Writes atomically.
  void save(const std::filesystem::path& path) const;

  /// The paper's method finds every picture familiar.
  Observation observe(const Features& features, double time, Method by) const;
  const std::string& name_of(std::optional<int> state) const { return state ? states[*state] : kUnknown; }

  /// Keeps `taught` as its examples, or a fair share if they are many, and fits the novelty detector to them.
  void remember(std::span<const Example> taught, const Describer& describer);
};

}  // namespace stillwatch::scene
