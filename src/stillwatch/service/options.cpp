#include "stillwatch/service/options.h"

#include <algorithm>
#include <cstdlib>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/media/inputs.h"

namespace stillwatch::service {

Config ServeOptions::config() const {
  const auto is_config = [](const std::string& input) {
    return !media::is_url(input) && extension_of(input) == ".toml";
  };
  require(std::ranges::count_if(inputs, is_config) <= 1, "serve takes one configuration file");
  const auto file = std::ranges::find_if(inputs, is_config);
  Config config = file == inputs.end() ? Config() : read_config(*file);
  std::vector<std::string> cameras = inputs;
  std::erase_if(cameras, is_config);
  const auto is_absent = [](const std::string& input) {
    return !media::is_url(input) && !input.starts_with("/dev/") && !std::filesystem::exists(input);
  };
  if (!inputs.empty() && std::ranges::all_of(inputs, is_absent)) {
    throw InputError("{}: no such file", media::redacted(inputs.front()));
  }
  for (const std::string& url : media::expand_inputs(cameras)) {
    config.add({.settings = {.url = media::VideoSource(url), .options = given.on_top_of({})}});
  }

  if (!listen.empty()) {
    const std::optional<Address> address = Address::parse(listen);
    require(address.has_value(), "`listen` takes an address and a port, such as 127.0.0.1:8420, not {}", listen);
    config.http.listen = *address;
  }
  if (const char* token = std::getenv("STILLWATCH_TOKEN"); token != nullptr && *token != 0) config.http.token = token;
  if (!data.empty()) config.data = data;
  config.networks = given.on_top_of(config.networks);
  config.networks.check();
  return config;
}

}  // namespace stillwatch::service
