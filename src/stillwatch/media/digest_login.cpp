#include "stillwatch/media/digest_login.h"

#include <openssl/evp.h>

#include <array>
#include <format>
#include <iomanip>
#include <random>
#include <span>
#include <sstream>

#include "stillwatch/core/text.h"

namespace stillwatch::media {
namespace {

const EVP_MD* hash_named(const std::string& algorithm) {
  if (lower_case(algorithm) == "sha-256") return EVP_sha256();
  return lower_case(algorithm) == "sha-512-256" ? EVP_sha512_256() : nullptr;
}

std::string in_quotes(std::string_view text) { return (std::ostringstream() << std::quoted(text)).str(); }

}  // namespace

std::optional<DigestLogin> DigestLogin::asked_by(std::string_view header) {
  std::istringstream rest{std::string(header)};
  std::string name;
  std::string scheme;
  std::getline(rest, name, ':') >> scheme;
  if (lower_case(name) != "www-authenticate" || lower_case(scheme) != "digest") return std::nullopt;
  DigestLogin login;
  for (std::string skipped; std::getline(rest >> std::ws, name, '=');) {
    std::string& value = login.challenge_[lower_case(name)];
    rest >> std::ws;
    if (rest.peek() == '"') {
      std::getline(rest >> std::quoted(value), skipped, ',');
    } else {
      std::getline(rest, value, ',');
      value.erase(value.find_last_not_of(" \r") + 1);
    }
  }
  return hash_named(login.challenge_["algorithm"]) != nullptr ? std::optional(login) : std::nullopt;
}

std::string DigestLogin::header_for(const Url& url, std::string_view method, std::string_view target) {
  const auto hash = [&](const std::string& text) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    EVP_Digest(text.data(), text.size(), digest.data(), &size, hash_named(challenge_["algorithm"]), nullptr);
    return join(std::span(digest).first(size), "", "{:02x}");
  };
  const auto [user, password] = url.credentials();
  std::string header = std::format("Authorization: Digest username={}, realm={}, nonce={}, uri={}, algorithm={}",
                                   in_quotes(user), in_quotes(challenge_["realm"]), in_quotes(challenge_["nonce"]),
                                   in_quotes(target), challenge_["algorithm"]);
  if (challenge_.contains("opaque")) header += ", opaque=" + in_quotes(challenge_["opaque"]);
  std::string nonces = challenge_["nonce"];
  if (challenge_.contains("qop")) {
    std::random_device random;
    const std::string own = std::format("{:08x}{:08x}", random(), random());
    nonces += std::format(":{:08x}:{}:auth", ++uses_, own);
    header += std::format(R"(, qop=auth, nc={:08x}, cnonce="{}")", uses_, own);
  }
  const std::string secret = hash(std::format("{}:{}:{}", user, challenge_["realm"], password));
  const std::string request = hash(std::format("{}:{}", method, target));
  return std::format("{}, response=\"{}\"\r\n", header, hash(std::format("{}:{}:{}", secret, nonces, request)));
}

}  // namespace stillwatch::media
