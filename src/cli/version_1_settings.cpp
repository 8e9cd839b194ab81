#include "cli/version_1_settings.h"

#include <set>

#include "stillwatch/pipeline/batch/settings.h"
#include "stillwatch/pipeline/discovery_folder.h"

namespace stillwatch::cli {

const config::Values kVersion1LocateDefaults = {{"method", "auto"},
                                                {"rate", "1"},
                                                {"start", "0"},
                                                {"end", "inf"},
                                                {"detector", "detr-resnet-50"},
                                                {"precision", "auto"},
                                                {"min_size", "0"},
                                                {"budget", "0.3"},
                                                {"looks", "5"},
                                                {"quality", "0.7"},
                                                {"timeout", "10"},
                                                {"reconnect", "20"},
                                                {"min_flow", "0.7"},
                                                {"min_area", "100"},
                                                {"max_iou", "0.4"},
                                                {"same_shape", "0.5"},
                                                {"flow_width", "720"},
                                                {"flow_height", "405"},
                                                {"network_width", "640"},
                                                {"network_height", "384"},
                                                {"blur", "7"},
                                                {"median", "5"},
                                                {"pyr_scale", "0.75"},
                                                {"levels", "1"},
                                                {"winsize", "15"},
                                                {"iterations", "2"},
                                                {"poly_n", "3"},
                                                {"poly_sigma", "0.9"}};

const config::Values kVersion1ClassifyDefaults = {
    {"method", "auto"}, {"rate", "1.25"}, {"start", "0"}, {"end", "inf"}, {"precision", "auto"}};

std::string version_1_settings(TypedOptions typed, const config::Fields& fields, const config::Values& defaults) {
  for (const config::Field& field : fields) {
    if (!defaults.contains(field.name)) continue;
    const auto entry = typed.try_emplace(flag_of(field.name), std::vector{field.text()}).first;
    if (entry->second == std::vector{defaults.at(field.name)}) typed.erase(entry);
  }
  static const std::set<std::string> left_out = {"--device", "--hwaccel", "--json",  "--learned",
                                                 "--models", "--output",  "--shard", "--threads"};
  std::string text;
  for (const auto& [flag, values] : typed) {
    if (left_out.contains(flag)) continue;
    text += flag + '\n';
    for (const std::string& value : values) {
      text += pipeline::content_or_name(flag == "--names" ? pipeline::DiscoveryFolder(value).groups_path().string()
                                                          : value) +
              '\n';
    }
  }
  return text;
}

}  // namespace stillwatch::cli
