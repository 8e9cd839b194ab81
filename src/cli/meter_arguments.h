#pragma once

#include "cli/command.h"
#include "stillwatch/measure/meter.h"

namespace stillwatch::cli {

/// The options of every command that measures energy.
inline void declare_meter(Arguments& arguments, measure::MeterOptions& options) {
  const std::string group = "Sensors";
  arguments.add("--sysfs", options.sysfs, "The folder that stands for /sys").group(group);
  arguments.add("--smartpower", options.smart_power, "HOST or HOST:PORT of an Odroid SmartPower2").group(group);
  arguments.add("--rails", options.rails, "The rails that add up to the total [those that cover the most]")
      .comma_separated()
      .group(group);
  arguments.add("--sample-rate", options.rate, "Readings of power a second, up to 500").group(group);
}

}  // namespace stillwatch::cli
