#pragma once

#include <optional>
#include <string>

#include "stillwatch/config/field.h"

namespace stillwatch::pipeline {

/// All that the results in a folder depend on, besides their inputs.
struct Settings {
  /// Every option's value, also where it is the default, since a later release may have another.
  config::Values values;
  /// The value assumed for an option that did not exist when the results were made.
  config::Values defaults;
  /// The same settings as command-line text, whose digest identified them in version 1 of the journal.
  std::optional<std::string> version_1_text;

  /// Adds the fields that change results. A file counts by its checksum, so a model may be moved but not retrained.
  void add(const config::Fields& fields, const config::Fields& default_fields = {});
  /// How results that were made with `earlier` differ, such as "`rate` 2, not 1", or nothing.
  std::optional<std::string> difference_from(const config::Values& earlier) const;
};

/// The checksum of the file of that name or, if there is none, the name itself.
std::string content_or_name(const std::string& name);

}  // namespace stillwatch::pipeline
