#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch::measure {

struct LabelledBox {
  Box box;
  int id = -1;   ///< -1 where the ground truth has no identities.
  int kind = 0;  ///< Index into BoxTruth::kinds.
};

/// The labels of one clip.
struct BoxTruth {
  std::vector<std::string> kinds;
  /// By frame, counted from 0.
  std::map<int64_t, std::vector<LabelledBox>> frames;
};

/// Reads CLIP/gt/gt.txt and CLIP/gt/labels.txt, in the MOT 1.1 layout that CVAT exports.
BoxTruth read_box_truth(const std::filesystem::path& clip);
void write_box_truth(const BoxTruth& truth, const std::filesystem::path& clip);

}  // namespace stillwatch::measure
