#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/thread_pool.h"
#include "stillwatch/discover/track.h"
#include "stillwatch/fit/head.h"

namespace stillwatch::discover {

/// Objects with this name are not reported.
inline constexpr std::string_view kIgnore = "ignore";

/// Tracks that were grouped together, and the name that they were given.
struct NamedTracks {
  std::string name;
  /// Where there are too many to keep, the first are kept.
  std::vector<const SeenTrack*> tracks;
};

/// Open-set recognition by nearest neighbour: which of the user's names a view has, if any. A view matches if it lies
/// about as near to a named view as that group's tracks lie to each other. Where several names match, a linear head
/// decides.
class Recogniser {
 public:
  /// Knows no names.
  Recogniser() = default;
  Recogniser(std::span<const NamedTracks> groups, ThreadPool& pool);
  explicit Recogniser(const TensorFile& file);
  void save(TensorFileWriter& file) const;

  /// kIgnore may be among them.
  const std::vector<std::string>& names() const { return names_; }
  /// Whether some kind varies too much to be known by its outline alone.
  bool needs_look() const;
  /// An index into names(), or nothing if none matches. `label` is the detector's. `find_look` is called only if the
  /// outline does not decide.
  std::optional<int> recognise(std::span<const float> outline, const std::optional<std::string>& label,
                               const std::function<std::vector<float>()>& find_look) const;
  std::optional<int> recognise(const Descriptor& descriptor, const std::optional<std::string>& label) const {
    return recognise(descriptor.outline, label, [&] { return descriptor.look; });
  }

 private:
  struct Kind {
    int name = 0;
    /// What the detector agreed on for its tracks, or empty.
    std::string label;
    float outline_reach = 0;
    /// 0 for a kind that is known by its outline.
    float look_reach = 0;
    fit::Matrix outlines;
    fit::Matrix looks;
  };

  static Kind learn(const NamedTracks& group, int name, size_t most_views);
  void fit_head(ThreadPool& pool);

  std::vector<std::string> names_;
  std::vector<Kind> kinds_;
  std::optional<fit::Head> head_;
};

}  // namespace stillwatch::discover
