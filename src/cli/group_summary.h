#pragma once

#include "stillwatch/discover/catalogue.h"

namespace stillwatch::cli {

/// Prints a line of JSON for each group, or else a table of the named and the largest ones.
void print_groups(const discover::Catalogue& catalogue, bool json);

}  // namespace stillwatch::cli
