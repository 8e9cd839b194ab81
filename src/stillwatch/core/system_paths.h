#pragma once

#include <filesystem>

namespace stillwatch {

/// Where the program keeps what is private to this user: $XDG_STATE_HOME/stillwatch, or ~/.local/state/stillwatch.
/// Empty if neither variable is set. It may not exist yet.
std::filesystem::path state_folder();

/// The file of the certificate authorities that this machine trusts: $SSL_CERT_FILE, or the distribution's. Empty if it
/// has none. Conda's libraries would use a list of their own, which lacks what an administrator has added.
std::filesystem::path system_authorities();

}  // namespace stillwatch
