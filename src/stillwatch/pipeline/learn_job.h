#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "stillwatch/core/progress.h"
#include "stillwatch/core/region.h"
#include "stillwatch/detect/detector.h"
#include "stillwatch/distill/learning.h"
#include "stillwatch/media/reader.h"

namespace stillwatch::pipeline {

/// Offline knowledge distillation, the library's side of `stillwatch learn`: trains a small student detector on a
/// teacher's pseudo-labels.
struct LearnJob {
  /// A video, a folder of one camera's videos, or a camera. With no end set, a camera is watched for a minute.
  std::string input;
  std::filesystem::path output;
  /// Its rates and threads are set by the job.
  media::ReadOptions read;
  /// If it names a learned file, the teacher of that file is used.
  detect::DetectorOptions teacher;
  /// The most CPU seconds that the teacher may use on a second of footage.
  double budget = 0.4;
  double quality = distill::LearningOptions().quality;
  /// Nothing in these is learned from, or kept in the file.
  std::vector<Region> masks;
};

struct LearnReport {
  std::string teacher;
  int frames = 0;
  /// The teacher's boxes in them, by label.
  std::map<std::string, int> boxes;
  /// The last of those frames, which the student had not seen when it was scored on them.
  int held_out_frames = 0;
  distill::Agreement held_out;
};

/// Writes the file even if the student is poor, since the teacher is used until the student is good enough.
LearnReport run_job(const LearnJob& job, const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
