#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The readers of outside bytes, in one form for libFuzzer (scripts/fuzz.sh) and for the unit tests.
namespace stillwatch::fuzz {

struct Target {
  std::string name;
  /// Makes inputs that are read without an error.
  std::function<std::vector<std::string>()> samples;
  /// Reads the bytes, and uses the result as the program would. Anything but an Error that escapes is a fault.
  std::function<void(std::string_view)> read;
  bool is_tensor_file = false;
};

std::vector<Target> text_targets();
std::vector<Target> model_targets();
std::vector<Target> service_targets();
std::vector<Target> all_targets();

/// The samples as run() takes them. A tensor file loses its checksums and the length of its header, since with them
/// almost no change would get past the first check.
std::vector<std::string> seeds_of(const Target& target);

/// Whether the input was read without an Error.
bool run(const Target& target, std::string_view input);

/// A place in a folder that goes when the process ends.
std::filesystem::path scratch(const std::string& name);
/// Writes the bytes there.
std::filesystem::path scratch(const std::string& name, std::string_view bytes);

/// Throws what is no Error, if a property that must hold for every input does not.
void must_hold(bool property, const char* what);

}  // namespace stillwatch::fuzz
