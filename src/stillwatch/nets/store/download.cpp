#include "stillwatch/nets/store/download.h"

#include <curl/curl.h>

#include <cstdlib>
#include <fstream>
#include <memory>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/system_paths.h"

namespace stillwatch::nets {
namespace fs = std::filesystem;
namespace {

constexpr long kConnectSeconds = 20;
constexpr long kSilentSeconds = 120;  // A caching mirror may fetch the whole file before it answers.

struct Transfer {
  std::ofstream file;
  int64_t held = 0;
  int64_t size = 0;
  const std::function<void(int64_t)>& report;
  std::exception_ptr thrown;  // Carried past libcurl's C frames.
};

size_t on_bytes(char* bytes, size_t /*one*/, size_t count, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  transfer.held += static_cast<int64_t>(count);
  if (transfer.held > transfer.size) return 0;
  return transfer.file.write(bytes, static_cast<std::streamsize>(count)) ? count : 0;
}

int on_progress(void* context, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*up*/, curl_off_t /*sent*/) {
  auto& transfer = *static_cast<Transfer*>(context);
  try {
    transfer.report(transfer.held);
    return 0;
  } catch (...) {
    transfer.thrown = std::current_exception();
    return 1;
  }
}

/// libcurl reads the proxy variables itself, but leaves these to the program.
void trust_users_certificates(CURL* curl) {
  if (const fs::path file = system_authorities(); !file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, file.c_str());
  for (const auto& [variable, option] : {std::pair{"REQUESTS_CA_BUNDLE", CURLOPT_CAINFO},
                                         {"CURL_CA_BUNDLE", CURLOPT_CAINFO},
                                         {"SSL_CERT_FILE", CURLOPT_CAINFO},
                                         {"SSL_CERT_DIR", CURLOPT_CAPATH}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != 0) curl_easy_setopt(curl, option, value);
  }
}

}  // namespace

std::optional<std::string> download(const std::string& url, const fs::path& file, int64_t size,
                                    const std::function<void(int64_t)>& report) {
  Transfer transfer{.file = std::ofstream(file, std::ios::binary | std::ios::app), .size = size, .report = report};
  if (!transfer.file) throw Error("cannot write {}: {}", file.string(), last_system_error());
  const auto start = static_cast<int64_t>(fs::file_size(file));
  if (start >= size) return {};
  transfer.held = start;

  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  std::string cause(CURL_ERROR_SIZE, 0);
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "stillwatch");
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kSilentSeconds);
  curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(start));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  trust_users_certificates(curl);
  const CURLcode result = curl_easy_perform(curl);

  transfer.file.close();
  if (transfer.thrown) std::rethrow_exception(transfer.thrown);
  if (!transfer.file) throw Error("cannot write {}: {}", file.string(), last_system_error());
  if (result == CURLE_RANGE_ERROR && start > 0) {
    fs::remove(file);
    return download(url, file, size, report);
  }
  if (transfer.held > size) return "the server sent more than the file holds";
  if (result == CURLE_OK) return {};
  cause.resize(cause.find('\0'));
  return cause.empty() ? curl_easy_strerror(result) : cause.substr(0, cause.find('\n'));
}

}  // namespace stillwatch::nets
