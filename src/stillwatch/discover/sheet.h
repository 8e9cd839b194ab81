#pragma once

#include <functional>
#include <string>

#include "stillwatch/discover/catalogue.h"

namespace stillwatch::discover {

/// The groups as one web page, with its pictures inside it. Of large groups it shows a sample. `thumbnail` gives the
/// JPEG file of a member's id.
std::string contact_sheet(const Catalogue& catalogue, const std::function<std::string(int)>& thumbnail);

}  // namespace stillwatch::discover
