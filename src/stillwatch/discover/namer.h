#pragma once

#include <map>
#include <memory>

#include "stillwatch/core/object.h"
#include "stillwatch/discover/describer.h"
#include "stillwatch/discover/recogniser.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::discover {

/// Gives the tracks of one camera the user's names. It recognises a track's clear views at growing intervals, and the
/// views vote. It serves one thread at a time.
class Namer {
 public:
  /// The describer must outlive it.
  explicit Namer(const Describer& describer) : describer_(&describer) {}

  /// Changes the labels of what is recognised, and removes what is ignored. Give it every frame that is looked at, in
  /// order. With another recogniser than last time, the tracks are judged again.
  void name(Located& located, const image::Picture& picture, const std::shared_ptr<const Recogniser>& recogniser);

 private:
  struct Tally {
    /// By index of name; std::nullopt collects the unrecognised views.
    std::map<std::optional<int>, float> votes;
    int views = 0;
    int clear_views = 0;
    double described_at = 0;
    double seen_at = 0;
    /// A clear view that was not recognised. It is tried again once the background behind it has been seen.
    std::optional<Cutout> unrecognised;

    bool is_due(double time, bool clear) const;
    std::optional<int> winner() const;
  };

  void judge(Tally& tally, const Object& object, const Located& located, const image::Picture& picture) const;
  std::optional<int> recognise(const Cutout& cutout, const std::optional<std::string>& label) const;

  const Describer* describer_;
  std::shared_ptr<const Recogniser> recogniser_;
  std::map<int, Tally> tallies_;
};

}  // namespace stillwatch::discover
