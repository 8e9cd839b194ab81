#pragma once

#include <map>

#include "stillwatch/core/object.h"
#include "stillwatch/discover/describer.h"
#include "stillwatch/discover/track.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::discover {

/// Keeps a few good views of each of one camera's tracks, and describes them when the track ends. It holds at most
/// 150 MB, and about 0.6 MB for each track in sight. It serves one thread at a time.
class Gatherer {
 public:
  /// The describer must outlive it.
  explicit Gatherer(const Describer& describer) : describer_(&describer) {}

  /// Takes the frames of the camera, in order, and returns the tracks that have ended. One that stays is returned once,
  /// after ten minutes.
  std::vector<SeenTrack> add(const Located& located, const image::Picture& picture);
  /// Ends all tracks.
  std::vector<SeenTrack> finish();

 private:
  struct Candidate {
    View view;
    Cutout cutout;
  };
  struct Open {
    /// In order of time.
    std::vector<Candidate> candidates;
    std::map<std::string, int> labels;
    double born_at = 0;
    double seen_at = 0;
    double tried_at = 0;
    bool returned = false;

    bool wants(float clarity, double time) const;
    void drop_one();
  };

  SeenTrack close(int number, Open& open) const;

  const Describer* describer_;
  std::map<int, Open> open_;
};

}  // namespace stillwatch::discover
