#pragma once

#include "stillwatch/locate/student/student.h"
#include "stillwatch/locate/tracking/tracker.h"

// How a student's answers and the teacher's audits meet the tracker.
namespace stillwatch::locate {

/// The student's answer about the tracker's frame. Its silence counts against few tracks: about the others doubt grows,
/// until the teacher is asked.
Sightings student_sightings(const Student& student, const Tracker& tracker, const image::Picture& picture);

/// Whether the student is unsure of things side by side that only it has seen. They may be parts of a larger thing that
/// it does not know, which calls for an audit and not just a question.
bool has_doubtful_cluster(const Tracks& tracks, double time);

/// What has turned up, moves or has gone that the student does not account for, in doubt so that Attention shows it.
Tracks unexplained_tracks(const Tracker& tracker);

/// The tracks with every object in doubt that moves, that only the student has seen or that the teacher last missed, so
/// that Attention shows them all.
Tracks all_in_doubt(Tracks tracks);

}  // namespace stillwatch::locate
