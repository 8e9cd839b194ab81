#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stillwatch/core/geometry.h"
#include "stillwatch/nets/runtime.h"

namespace stillwatch::nets {

class Layers;
class Weights;
struct Offer;

enum class Role { detector, backbone };

inline std::string_view name_of(Role role) { return role == Role::detector ? "detector" : "backbone"; }

/// A network that Stillwatch builds from published weights.
struct BuiltIn {
  std::string_view name;
  Role role;
  std::string_view licence;

  // Its model.safetensors on the hub.
  std::string_view repository;
  std::string_view revision;
  std::string_view checksum;
  int64_t bytes;

  std::vector<Offer> (*architecture)(Layers&, const Weights&);
  /// Pixels from one cell of its last map to the next.
  int stride;
  Size usual_size;
  /// What `--precision auto` means on a CPU.
  Precision on_cpu;
  /// The sensitive layers that INT8 leaves in float: how their names start, with spaces between.
  std::string_view float_parts;
  /// Whether default settings use it.
  bool by_default;
};

std::span<const BuiltIn> built_in_networks();

/// The network of that name, or null. Case, hyphens and underscores do not count, and its repository's name serves too.
const BuiltIn* find_built_in(std::string_view name);
/// The same, but an unknown name is a UsageError.
const BuiltIn& built_in_named(std::string_view name);

/// For messages: "a, b, c".
std::string built_in_names(Role role);

}  // namespace stillwatch::nets
