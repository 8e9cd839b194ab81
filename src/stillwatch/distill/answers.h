#pragma once

#include "stillwatch/distill/student.h"
#include "stillwatch/track/tracker.h"

// Passes the student's detections to the tracker, and picks the tracks that the teacher must look at.
namespace stillwatch::distill {

/// The student's detections in the tracker's frame. Few of the tracks that it does not detect count a miss; the others
/// wait for the teacher.
track::Detections student_detections(const Student& student, const track::Tracker& tracker,
                                     const image::Picture& picture);

/// Whether there are adjacent low-confidence tracks that only the student has detected. They may be parts of a larger
/// object that it does not know, which calls for a full audit.
bool has_doubtful_cluster(const track::Tracker& tracker);

/// A track::Urgency. The teacher names each track once, at a good view, and sees those that appeared, move or vanished
/// without the student accounting for them.
float urgency_beside_student(const track::Track& track, const track::Tracker& tracker);

/// A track::Urgency for an audit, which shows the teacher all that moves.
float urgency_in_audit(const track::Track& track, const track::Tracker& tracker);

}  // namespace stillwatch::distill
