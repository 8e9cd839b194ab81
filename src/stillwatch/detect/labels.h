#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace stillwatch::detect {

/// Names by class id.
using Labels = std::vector<std::string>;

/// COCO's names if the number of classes is one of COCO's (80, or its 91 ids with gaps) or is unknown (0); else
/// numbers.
Labels usual_labels(int classes);

std::string unnamed_label(int class_id);

/// A name on each line, or on every line an id and a name, with the ids rising from 0.
Labels read_labels(const std::filesystem::path& path);

/// From the metadata that exporters write: a list or a dictionary by id, in Python's notation or in JSON.
Labels parse_labels(std::string_view text);

}  // namespace stillwatch::detect
