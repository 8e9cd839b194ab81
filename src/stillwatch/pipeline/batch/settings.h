#pragma once

#include <optional>
#include <string>

#include "stillwatch/config/field.h"

namespace stillwatch::pipeline {

/// All that the results in a folder depend on, besides their inputs.
struct Settings {
  /// Every option's value, also where it is the default, since a later release may have another.
  config::Values values;
  /// What results that were made before an option existed are taken to have had.
  config::Values defaults;
  /// What version 1 of the journal knew these settings by, in the words of a command line.
  std::optional<std::string> version_1_text;

  /// Takes those that change results. A file counts by its content, so a model may move, but not be trained again.
  void add(const config::Fields& fields, const config::Fields& default_fields = {});
  /// How results that were made with `earlier` differ, such as "`rate` 2, not 1", or nothing.
  std::optional<std::string> difference_from(const config::Values& earlier) const;
};

/// The checksum of the file of that name or, if there is none, the name itself.
std::string content_or_name(const std::string& name);

}  // namespace stillwatch::pipeline
