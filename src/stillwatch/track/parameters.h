#pragma once

#include "stillwatch/track/confidence_model.h"

namespace stillwatch::track {

/// All that is tuned in following objects. A "size" is the side of the square with a box's area, and the "scene" is the
/// size of the whole picture, so that the values hold at any resolution. Judge a change by bench/tracking.py.
struct Parameters {
  // The Kalman filter's deviations, in sizes.
  float acceleration = 1.2F;      ///< Of the velocity over a second.
  float step_noise = 0.04F;       ///< Of a step that the template tracker measured.
  float occluded_noise = 1.2F;    ///< Added to that where all of the box is covered.
  float detection_noise = 0.04F;  ///< Of a detector's box.
  float outline_noise = 0.08F;    ///< Of a box that was read off the foreground.
  float growth_share = 0.4F;      ///< The scale changes by this share of what the position does.

  // Template tracking.
  float top_speed = 6;         ///< Sizes a second that are searched while the velocity is unknown,
  float swerve_speed = 2.5F;   ///< and around a known one.
  float least_change = 0.02F;  ///< The share of a box that changes if anything in it moves.
  float least_fill = 0.12F;    ///< The share of foreground that shows something to be in a box.
  float same_look = 0.55F;     ///< The correlation under which a box no longer shows its object.

  // Association. A margin is a score's log-odds over those of the detector's usual threshold.
  float least_margin = -2;
  float duplicate_iou = 0.55F;
  float strong_iou = 0.25F;
  float weak_iou = 0.5F;
  float slack = 0.22F;  ///< Sizes by which both boxes are grown before their overlap is taken.
  float appearance_weight = 0.6F;
  float margin_gain = 0.35F;  ///< How much of a track's mean margin one answer replaces.
  float outline_iou = 0.5F;   ///< From which a piece of foreground is taken for the outline of one named object.
  float halo = 0.15F;         ///< Sizes around a named object in which foreground is its own.
  float much_smaller = 0.1F;  ///< A box with under this share of another's area is no part of it.

  // What makes a thing with no name an object.
  float travel_in_sizes = 0.2F;
  float least_travel = 0.008F;     ///< In scenes, as are the next two.
  float travel_if_missed = 0.03F;  ///< Where the detector has seen nothing.
  float massive_size = 0.09F;      ///< Too large for a leaf or a raindrop.
  float straightness = 0.85F;      ///< Travel over the length of the path.
  float travel_seconds = 0.35F;
  float body_fill = 0.3F;     ///< A bush's foreground fills less of its box.
  float most_clutter = 5;     ///< Clutter multiplies the travel that is needed by at most one plus this.
  float left_seconds = 1.5F;  ///< How long something that was put down must lie alone.
  float left_size = 0.02F;    ///< In scenes.
  float left_edge = 1.5F;     ///< How much sharper its outline must be than the ground was there.

  // The life of a track.
  float report_confidence = 0.4F;
  float keep_confidence = 0.36F;
  float candidate_seconds = 3;
  float coast_seconds = 1.5F;  ///< How long a box may go on by its velocity alone, as it must behind something.
  float lost_seconds = 2.5F;
  float park_seconds = 1.5F;
  float rest_radius = 0.1F;  ///< In sizes.

  // Calling the detector.
  float object_pixels = 56;       ///< How large the detector likes an object to be.
  float overview_pixels = 170e3;  ///< Nothing is shown smaller than in a whole picture of this many pixels.
  float call_pixels = 270e3;
  float recheck_seconds = 0.7F;  ///< For an object that moves.
  float survey_seconds = 5;  ///< After the look at the whole picture, things may be found where nothing has changed.

  ConfidenceModel model = kFittedConfidence;
};

}  // namespace stillwatch::track
