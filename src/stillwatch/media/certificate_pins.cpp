#include "stillwatch/media/certificate_pins.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/system_paths.h"
#include "stillwatch/core/text.h"
#include "stillwatch/media/ffmpeg.h"

namespace stillwatch::media {
namespace {

thread_local CertificatePins* pins_in_scope = nullptr;

/// Of the key alone, so that a camera may renew its certificate.
std::string fingerprint_of(const X509* certificate) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  X509_pubkey_digest(certificate, EVP_sha256(), digest.data(), &size);
  return join(std::span(digest).first(size), "", "{:02x}");
}

bool is_vouched_for(X509_STORE_CTX& offer, const std::string& host) {
  using Store = std::unique_ptr<X509_STORE, FreeByValue<X509_STORE_free>>;
  static const Store authorities = [] {
    Store store(X509_STORE_new());
    X509_STORE_set_default_paths(store.get());
    X509_STORE_load_file(store.get(), system_authorities().c_str());
    return store;
  }();
  const std::unique_ptr<X509_STORE_CTX, FreeByValue<X509_STORE_CTX_free>> check(X509_STORE_CTX_new());
  X509* certificate = X509_STORE_CTX_get0_cert(&offer);
  X509_STORE_CTX_init(check.get(), authorities.get(), certificate, X509_STORE_CTX_get0_untrusted(&offer));
  X509_STORE_CTX_set_default(check.get(), "ssl_server");
  const bool vouched =
      X509_verify_cert(check.get()) == 1 && (X509_check_ip_asc(certificate, host.c_str(), 0) == 1 ||
                                             X509_check_host(certificate, host.c_str(), 0, 0, nullptr) == 1);
  ERR_clear_error();  // The handshake would take what is left there for its own failure.
  return vouched;
}

/// The fingerprint in `file`, which becomes `offered` if there is none.
std::string pinned(const std::filesystem::path& file, const std::string& offered) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::string> unsaved;
  const std::lock_guard lock(mutex);
  if (std::error_code unknown; std::filesystem::exists(file, unknown)) {
    std::string stored;
    std::ifstream(file) >> stored;
    return stored;
  }
  if (unsaved.contains(file)) return unsaved[file];
  try {
    if (!file.has_parent_path()) throw Error("HOME is not set");
    write_file(file, offered + "\n", Readers::owner);
    spdlog::info("the camera's certificate is trusted from now on, as {} records", file.string());
  } catch (const Error& error) {
    spdlog::warn("the camera's certificate is remembered only while this runs: {}", error.what());
    unsaved[file] = offered;
  }
  return offered;
}

}  // namespace

CertificatePins::CertificatePins(const Url& camera, std::filesystem::path folder)
    : host_(camera.bare_host()), port_(camera.port()), folder_(std::move(folder)) {
  // FFmpeg can only ask for an authority's signature, which a camera's expired or vendor-signed certificate cannot
  // give. A check on a connection of our own would not protect FFmpeg's. So OpenSSL tells us of each new context.
  const auto on_new_context = [](void* made, void*, CRYPTO_EX_DATA*, int, long, void*) {
    if (pins_in_scope == nullptr) return;
    const auto check = [](X509_STORE_CTX* offer, void* pins) {
      return static_cast<CertificatePins*>(pins)->accepts(*offer) ? 1 : 0;
    };
    SSL_CTX_set_verify(static_cast<SSL_CTX*>(made), SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(made), check, pins_in_scope);
  };
  static const int once = SSL_CTX_get_ex_new_index(0, nullptr, on_new_context, nullptr, nullptr);
  std::ignore = once;
}

CertificatePins::Scope::Scope(CertificatePins* pins) : outer_(std::exchange(pins_in_scope, pins)) {}
CertificatePins::Scope::~Scope() { pins_in_scope = outer_; }

bool CertificatePins::accepts(X509_STORE_CTX& offer) {
  // A redirect or a playlist may lead to another host.
  const auto* connection = static_cast<SSL*>(X509_STORE_CTX_get_ex_data(&offer, SSL_get_ex_data_X509_STORE_CTX_idx()));
  const char* named = SSL_get_servername(connection, TLSEXT_NAMETYPE_host_name);
  const std::string host = named != nullptr ? named : host_;
  std::string name = std::format("{}_{}", lower_case(host), port_);
  std::ranges::replace(name, '/', '_');
  const std::string offered = fingerprint_of(X509_STORE_CTX_get0_cert(&offer));
  // One that is vouched for is pinned too, or an impostor's own would later pass as the first.
  if (pinned(folder_ / name, offered) == offered || is_vouched_for(offer, host)) return true;
  refusal_ = std::format(
      "its certificate is not the one that it first showed, so it gets no password; if the camera was replaced or "
      "reset, remove {}",
      (folder_ / name).string());
  X509_STORE_CTX_set_error(&offer, X509_V_ERR_CERT_REJECTED);
  return false;
}

}  // namespace stillwatch::media
