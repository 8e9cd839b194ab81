#include "cli/locate_arguments.h"

#include <ranges>

#include "cli/terminal.h"
#include "stillwatch/core/error.h"

namespace stillwatch::cli {

void LocateArguments::declare(Arguments& arguments, const std::function<bool(const config::Field&)>& wanted) {
  use_terminal_defaults(options_.detector.runtime);
  options_.read.cancelled = interrupted;
  fields_ = options_.fields() | std::views::filter(wanted) | std::ranges::to<config::Fields>();
  arguments.add(fields_);
  typed_ = arguments.typed();
}

void LocateArguments::declare(Arguments& arguments) {
  declare(arguments, [](const config::Field& /*field*/) { return true; });
}

void LocateArguments::declare_for_files(Arguments& arguments) {
  declare(arguments, [](const config::Field& field) { return field.group != "Cameras"; });
}

void LocateArguments::declare_for_service(Arguments& arguments) {
  declare(arguments,
          [](const config::Field& field) { return field.scope == config::Scope::site || field.name == "udp"; });
}

pipeline::GivenOptions LocateArguments::given() const {
  require(options_.learn != false || options_.learned.empty(), "--no-learn goes with neither --learn nor --learned");
  return {options_, names_given(fields_, typed_())};
}

}  // namespace stillwatch::cli
