#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stillwatch/measure/report.h"
#include "stillwatch/pipeline/locate_bench.h"

namespace stillwatch::pipeline {

/// Such as "int8 on cpu", with the detector's name in front where `all` has several.
std::string name_of(const BenchSetup& setup, const std::vector<BenchSetup>& all);

/// The paper's tables: whole steps, stages, and accuracy.
std::vector<measure::Table> tables_of(const LocateBench& bench);

/// The options that choose the best run, as they are typed in a shell.
std::string best_options(const LocateBench& bench);
/// A sentence that ends with those.
std::string advice_of(const LocateBench& bench);

/// One line of JSON. The series are power and temperature over time.
std::string json_of(const LocateBench& bench, bool with_series);

/// Throws a UsageError unless the name ends in .json, .csv or .html.
void check_report_name(const std::filesystem::path& path);
/// What a file of that name should hold.
std::string report_for(const LocateBench& bench, const std::filesystem::path& path);

}  // namespace stillwatch::pipeline
