#pragma once

#include "stillwatch/service/config/config.h"

namespace stillwatch::service {

/// The folder of groups and names: the configuration's, or else one in the data folder.
std::filesystem::path names_folder(const Config& config);

/// The networks' settings, with that folder if it is there.
pipeline::LocateOptions networks_with_names(const Config& config);

/// The same, after making the folder, so that the first name takes effect without a restart. What is damaged in the
/// data folder's own is set aside.
pipeline::LocateOptions networks_ready_for_names(const Config& config);

/// The labels that objects may get besides the detector's. None if the folder cannot be read.
std::vector<std::string> names_in_use(const Config& config);

}  // namespace stillwatch::service
