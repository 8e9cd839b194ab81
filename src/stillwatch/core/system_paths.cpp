#include "stillwatch/core/system_paths.h"

#include <cstdlib>

namespace stillwatch {
namespace fs = std::filesystem;
namespace {

fs::path path_in_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

fs::path state_folder() {
  if (const fs::path state = path_in_variable("XDG_STATE_HOME"); !state.empty()) return state / "stillwatch";
  const fs::path home = path_in_variable("HOME");
  return home.empty() ? home : home / ".local/state/stillwatch";
}

fs::path system_authorities() {
  if (fs::path named = path_in_variable("SSL_CERT_FILE"); !named.empty()) return named;
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code absent; fs::exists(file, absent)) return file;
  }
  return {};
}

}  // namespace stillwatch
