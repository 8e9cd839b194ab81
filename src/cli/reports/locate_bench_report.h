#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stillwatch/measure/report.h"
#include "stillwatch/pipeline/bench/locate_bench.h"

namespace stillwatch::cli {

/// The paper's tables: whole steps, stages, and accuracy.
std::vector<measure::Table> tables_of(const pipeline::LocateBench& bench);

/// The options that choose the best run, as they are typed in a shell.
std::string best_options(const pipeline::LocateBench& bench);
/// A sentence that ends with those.
std::string advice_of(const pipeline::LocateBench& bench);

/// One line of JSON. The series are power and temperature over time.
std::string json_of(const pipeline::LocateBench& bench, bool with_series);

/// Throws a UsageError unless the name ends in .json, .csv or .html.
void check_report_name(const std::filesystem::path& path);
/// What a file of that name should hold.
std::string report_for(const pipeline::LocateBench& bench, const std::filesystem::path& path);

}  // namespace stillwatch::cli
