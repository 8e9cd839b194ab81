#pragma once

#include "stillwatch/distill/student.h"
#include "stillwatch/track/tracker.h"

// Passes the student's detections to the tracker, and picks the tracks that the teacher must look at.
namespace stillwatch::distill {

/// The student's detections in the tracker's frame. Few of the tracks that it does not detect count a miss; the others
/// gain doubt until the teacher is asked.
track::Detections student_detections(const Student& student, const track::Tracker& tracker,
                                     const image::Picture& picture);

/// Whether there are adjacent low-confidence tracks that only the student has detected. They may be parts of a larger
/// object that it does not know, which calls for a full audit.
bool has_doubtful_cluster(const track::Tracks& tracks, double time);

/// The tracks that appeared, move or vanished without the student accounting for them. Their doubt is set to 1, so that
/// DetectorScheduler shows them to the teacher.
track::Tracks unexplained_tracks(const track::Tracker& tracker);

/// For an audit: sets doubt to 1 on each named track that moves, that only the student has detected or that the teacher
/// last missed, so that DetectorScheduler shows them all.
track::Tracks all_in_doubt(track::Tracks tracks);

}  // namespace stillwatch::distill
