#pragma once

#include <string>

#include "cli/command.h"

// Version 1 of a results folder's journal knew settings only by a digest of the flags that had been typed. These let
// such a folder be resumed. They describe release 0.1.0, and so never change.
namespace stillwatch::cli {

extern const config::Values kVersion1LocateDefaults;
extern const config::Values kVersion1ClassifyDefaults;

/// The text that release 0.1.0 would have digested for the same settings. An option whose default has changed since
/// counts as typed. `fields` are the options as the command line left them.
std::string version_1_settings(TypedOptions typed, const config::Fields& fields, const config::Values& defaults);

}  // namespace stillwatch::cli
