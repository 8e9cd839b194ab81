#include "cli/locate_arguments.h"

#include "cli/terminal.h"
#include "stillwatch/core/error.h"

namespace stillwatch::cli {

void LocateArguments::declare(Arguments& arguments, config::Fields fields) {
  use_terminal_defaults(options_.detector.runtime);
  options_.read.cancelled = interrupted;
  fields_ = std::move(fields);
  arguments.add(fields_);
  typed_ = arguments.typed();
}

void LocateArguments::declare(Arguments& arguments) { declare(arguments, options_.fields()); }

void LocateArguments::declare_for_files(Arguments& arguments) {
  config::Fields fields = options_.fields();
  std::erase_if(fields, [](const config::Field& field) { return field.group == "Cameras"; });
  declare(arguments, fields);
}

void LocateArguments::declare_for_service(Arguments& arguments) {
  config::Fields fields = config::in_scopes(options_.fields(), {config::Scope::site});
  fields.append_range(
      config::in_group("For the cameras on the command line", config::named(options_.fields(), {"udp"})));
  declare(arguments, fields);
}

pipeline::GivenOptions LocateArguments::given() const {
  require(options_.learn != false || options_.learned.empty(), "--no-learn goes with neither --learn nor --learned");
  return {options_, names_given(fields_, typed_())};
}

}  // namespace stillwatch::cli
