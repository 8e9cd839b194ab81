#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch::discover {

/// A file, or one run of a camera. Track numbers are unique within it.
struct Footage {
  std::string input;  ///< As it was typed.
  std::string path;   ///< Absolute; empty for a camera.
  std::string key;    ///< The same key means the same footage.
  Size frame;         ///< Of a camera of the service. Release 0.1.0 did not keep it.
};

/// Who put a track in its group.
enum class Placed {
  grouped,
  guessed,  ///< It looked like the named tracks. Names are not learned from it until the group is named again.
  moved,
};

/// A track in a group, with its best view.
struct Member {
  int id = 0;       ///< Unique in the catalogue.
  int footage = 0;  ///< An index into Catalogue::footage.
  int track = 0;
  int64_t frame = 0;
  Box box;
  std::optional<std::string> label;  ///< The detector's.
  /// The id of the group that it was in before that was merged into another.
  int part = 0;
  Placed placed = Placed::grouped;
};

struct Group {
  int id = 0;
  std::optional<std::string> name;
  /// The user has merged it, or moved a track into it.
  bool edited = false;
  std::vector<Member> members;

  /// Regrouping leaves such a group alone, as it is the user's work.
  bool is_settled() const { return name || edited; }
};

/// The groups, and the user's changes to them. An edit that cannot be made throws an Error.
struct Catalogue {
  std::vector<Footage> footage;
  /// Largest first.
  std::vector<Group> groups;
  /// Added since the last grouping.
  std::vector<Member> waiting;
  /// No id is used twice.
  int next_group = 1;
  int next_member = 1;

  /// Names groups by their ids, then merges those of one name. An empty name takes the name away. Naming a group that
  /// was merged into another takes it out again.
  void name(const std::map<int, std::string>& names);
  /// The group keeps the name of `into`, or else gets that of `from`.
  void merge(int from, int into);
  /// Moves one track to a group, or with none to a new group of its own.
  void move(int member, std::optional<int> group);

  /// Replaces the groups that are not settled and the waiting tracks by these. A group that is much
  /// the same as an old one keeps its id, so that a contact sheet that is still open stays true.
  void replace_unsettled(std::vector<std::vector<Member>> grouped);

  /// Forgets the tracks whose ids are from `first` up to, not including, `end`.
  void remove_tracks(int first, int end);

  int tracks() const;
  /// Null if there is none.
  const Member* member(int id) const;

 private:
  /// Drops empty groups, and sorts the rest.
  void tidy();
};

/// A name as it is kept: without the space around it, and kIgnore in any case as kIgnore. Refuses what is no name.
std::string clean_name(std::string_view typed);

}  // namespace stillwatch::discover
