#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/json.h"
#include "stillwatch/core/region.h"

namespace stillwatch::service {

/// One camera's scene states, labels and models, without the pictures and the weights. Frames, labels and models take
/// their ids from one counter, so the ids also give their order in time.
struct LabelSet {
  struct Frame {
    int id = 0;
    double time = 0;    ///< Seconds since 1970.
    std::string state;  ///< Empty until it is labelled.
    int label_id = 0;
  };

  struct Model {
    int id = 0;  ///< It was trained on the labels with lower ids.
    double time = 0;
    std::vector<std::string> states;
    std::string backbone;
    double accuracy = 0;  ///< On held-out frames.
    /// By truth, and then by answer. A model from reFeed has none.
    std::map<std::string, std::map<std::string, int>> confusion;
    std::vector<std::string> thin_states;
  };

  std::vector<std::string> states;
  Region region;  ///< No corners means the whole frame.
  std::vector<Frame> frames;
  std::optional<Model> candidate;  ///< Trained, and not yet switched to.
  std::optional<Model> current;
  std::optional<Model> previous;
  int next_id = 1;

  /// Empty if there is no such file.
  static LabelSet load(const std::filesystem::path& file);
  void save(const std::filesystem::path& file) const;

  /// Labels follow `renamed`, from old name to new. Those of a state that is gone are taken off.
  void set_states(std::vector<std::string> names, const std::map<std::string, std::string>& renamed);
  /// An empty state takes the label off.
  void label(int frame, const std::string& state);
  int labels() const;
  /// Whether the model in use has just these states, so that new labels can correct it.
  bool can_refeed() const;
};

/// Null for none.
Json json_of(const std::optional<LabelSet::Model>& model);

}  // namespace stillwatch::service
