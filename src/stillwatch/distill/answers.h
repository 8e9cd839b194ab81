#pragma once

#include "stillwatch/distill/student.h"
#include "stillwatch/track/tracker.h"

// How a student's answers and the teacher's audits meet the tracker.
namespace stillwatch::distill {

/// The student's answer about the tracker's frame. Its silence counts against few tracks: about the others doubt grows,
/// until the teacher is asked.
track::Detections student_detections(const Student& student, const track::Tracker& tracker,
                                     const image::Picture& picture);

/// Whether the student is unsure of things side by side that only it has seen. They may be parts of a larger thing that
/// it does not know, which calls for an audit and not just a question.
bool has_doubtful_cluster(const track::Tracks& tracks, double time);

/// What has turned up, moves or has gone that the student does not account for, in doubt so that DetectorScheduler
/// shows it.
track::Tracks unexplained_tracks(const track::Tracker& tracker);

/// The tracks with every object in doubt that moves, that only the student has seen or that the teacher last missed, so
/// that DetectorScheduler shows them all.
track::Tracks all_in_doubt(track::Tracks tracks);

}  // namespace stillwatch::distill
