#pragma once

#include <string_view>

#include "stillwatch/detect/family.h"

namespace stillwatch::detect {

/// The family that gave these outputs for a blank picture. If they could be of several, or of none, it is an Error that
/// names `model`: a wrong guess would give wrong boxes with no sign of it.
const Family& recognise_family(const Outputs& outputs, Size input, std::string_view model);

}  // namespace stillwatch::detect
