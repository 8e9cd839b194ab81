#pragma once

#include <filesystem>

#include "stillwatch/core/progress.h"
#include "stillwatch/measure/box_truth.h"
#include "stillwatch/synthetic/yard.h"

// A labelled clip is a folder with one video, gt/gt.txt and gt/labels.txt.
namespace stillwatch::pipeline {

std::filesystem::path video_of_clip(const std::filesystem::path& clip);

/// Writes the yard as a labelled clip.
void write_clip(const synthetic::Yard& yard, const std::filesystem::path& clip, int threads = 1,
                const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
