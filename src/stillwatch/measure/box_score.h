#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "stillwatch/core/object.h"
#include "stillwatch/measure/box_truth.h"

namespace stillwatch::measure {

/// The paper's CorLoc, in percent: a network box finds an object at IoU > 0.5, a motion box at IoU > 0.1.
struct CorLoc {
  int objects = 0;
  int by_network = 0;
  int by_motion = 0;
  int by_either = 0;

  double network() const { return percent(by_network); }
  double motion() const { return percent(by_motion); }
  double both() const { return percent(by_either); }
  double percent(int found) const { return 100.0 * found / std::max(objects, 1); }
};

/// What went wrong, in counts over all frames. An object that is not found is absent or loose.
struct BoxErrors {
  int absent = 0;     ///< No spare box is near it.
  int loose = 0;      ///< A spare box overlaps it, but too little. That box is not counted again.
  int duplicate = 0;  ///< A further false box on an object.
  int invented = 0;   ///< A false box on no object.
  /// As in CLEAR MOT: an object is found under another track than when it was last found.
  int id_switches = 0;
};

/// All rates are percentages.
struct BoxScore {
  int frames = 0;
  int boxes = 0;
  CorLoc corloc;
  std::map<std::string, CorLoc> corloc_by_kind;
  int found = 0;  ///< One box to one object, at IoU >= 0.5.
  int false_alarms = 0;
  int followed = 0;  ///< IDTP: found by the one track that best matches that object's identity.
  BoxErrors errors;

  double strict() const { return corloc.percent(found); }
  double precision() const { return 100.0 * found / std::max(found + false_alarms, 1); }
  double f1() const { return 200.0 * found / std::max(corloc.objects + found + false_alarms, 1); }
  /// Nothing where the results or the labels have no identities.
  std::optional<double> idf1() const;
};

/// Scores the frames that `results` lists. For the boxes that are held against neither side, see ScoringRules.
BoxScore score_boxes(std::span<const Located> results, const BoxTruth& truth);

}  // namespace stillwatch::measure
