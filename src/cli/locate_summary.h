#pragma once

#include "stillwatch/pipeline/locate_job.h"

namespace stillwatch::cli {

/// Runs the job with a progress bar, and prints JSON Lines or else a summary for people. Throws if an input failed.
void run_and_print(
    const pipeline::LocateJob& job, bool json, const std::function<void(const Located&)>& also = [](const Located&) {});

}  // namespace stillwatch::cli
