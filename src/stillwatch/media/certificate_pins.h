#pragma once

#include <filesystem>
#include <string>

#include "stillwatch/media/url.h"

struct x509_store_ctx_st;

namespace stillwatch::media {

/// Trust on first use for one camera's TLS connections, since most cameras sign their own certificates. A certificate
/// passes if the system's authorities vouch for it, or if its key is the one that its host showed first.
class CertificatePins {
 public:
  /// The keys are kept in `folder`, a file for each host and port.
  CertificatePins(const Url& camera, std::filesystem::path folder);

  /// While one lives, each TLS connection that its thread begins is checked, whichever library makes it.
  class Scope {
   public:
    /// With null, none is.
    explicit Scope(CertificatePins* pins);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    CertificatePins* outer_;
  };

  /// Why a connection was refused, with the remedy. Empty if none was.
  const std::string& refusal() const { return refusal_; }

 private:
  bool accepts(x509_store_ctx_st& offer);

  std::string host_;
  int port_;
  std::filesystem::path folder_;
  std::string refusal_;
};

}  // namespace stillwatch::media
