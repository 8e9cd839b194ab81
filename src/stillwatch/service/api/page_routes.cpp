#include <filesystem>
#include <format>

#include "stillwatch/nets/store/checksum.h"
#include "stillwatch/service/api/routes.h"

namespace stillwatch::service::api {
namespace {

struct PageFile {
  std::string path;
  std::vector<unsigned char> bytes;
};

/// What web/ holds. The build lists its files.
std::vector<PageFile> page_files() {
  return {
#include "page_files.inc"
  };
}

/// The Content Security Policy: no other origins, nothing inline, and no strings assigned as HTML.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

std::string type_of(const std::filesystem::path& path) {
  static const std::map<std::string, std::string> types = {
      {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
  return types.at(path.extension()) + "; charset=utf-8";
}

}  // namespace

void add_page_routes(http::Router& router, Service& /*service*/) {
  for (const PageFile& file : page_files()) {
    const std::string text(std::from_range, file.bytes);
    const std::string tag = std::format("\"{}\"", nets::checksum_of(text).substr(0, 16));
    const http::Response whole{200,
                               type_of(file.path),
                               text,
                               {{"Content-Security-Policy", kPolicy}, {"Cache-Control", "no-cache"}, {"ETag", tag}}};
    const auto answer = [whole, tag](const http::Request& request) {
      return request.header("if-none-match") == tag ? http::Response{.status = 304, .headers = whole.headers} : whole;
    };
    router.add("GET", file.path == "index.html" ? "/" : "/" + file.path, answer, http::Access::open);
  }
}

}  // namespace stillwatch::service::api
