#pragma once

#include "stillwatch/flow/field.h"
#include "stillwatch/flow/options.h"

namespace stillwatch::flow {

/// The method written plainly, one whole-image step after another, in doubles. It is slow, and is there to be read and
/// to check the kernels against.
Field reference_flow(GreyView previous, GreyView current, const Options& options);

}  // namespace stillwatch::flow
