#include "stillwatch/service/http/server.h"

#include <format>
#include <string>

// The library percent-decodes the values of headers, which would spoil a token. Its parser finds this function first.
namespace httplib::detail {
inline std::string decode_path_component(std::string value) { return value; }
}  // namespace httplib::detail

// The default of 5 makes a client wait a second whenever several connect at once.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
// How often each idle connection wakes, to see whether the server has stopped.
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 100000
#include <httplib.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <list>
#include <semaphore>
#include <thread>

#include "stillwatch/core/files.h"
#include "stillwatch/core/text.h"

namespace stillwatch::service::http {
namespace {

Request request_of(const httplib::Request& raw) {
  Request request{.method = raw.method, .query = {raw.params.begin(), raw.params.end()}, .body = raw.body};
  // Split before decoding, so that a name may hold a slash.
  for (const std::string& segment : segments_of(raw.target.substr(0, raw.target.find('?')))) {
    request.segments.push_back(httplib::decode_uri_component(segment));
  }
  for (const auto& [name, value] : raw.headers) {
    request.headers.emplace(lower_case(name), value);
  }
  return request;
}

template <class Action>
Response response_or_error(const Action& action) {
  try {
    return action();
  } catch (const Refusal& refusal) {
    Response response = Response::error(refusal.status, refusal.what());
    if (refusal.status == 401) response.headers["WWW-Authenticate"] = "Bearer";
    return response;
  } catch (const UsageError& error) {
    return Response::error(400, error.what());
  } catch (const std::exception& error) {
    spdlog::warn("a request failed: {}", error.what());
    return Response::error(500, error.what());
  }
}

/// A thread for each connection, since a client that is slow or idle holds its thread. In the library's own pool, a
/// request would wait behind such clients.
class Connections final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    std::erase_if(open_, [](const Connection& one) { return one.ended.load(); });
    if (open_.size() >= kMaxConnections) return false;
    Connection& added = open_.emplace_back();
    try {
      added.thread = std::jthread([&added, serve = std::move(serve)] {
        serve();
        added.ended = true;
      });
    } catch (const std::system_error&) {
      added.ended = true;
      return false;
    }
    return true;
  }

  void shutdown() override { open_.clear(); }

 private:
  struct Connection {
    std::atomic<bool> ended = false;
    std::jthread thread;
  };
  std::list<Connection> open_;
};

}  // namespace

class Server::State {
 public:
  explicit State(Address wanted) : address(std::move(wanted)) {
    server_.new_task_queue = [] { return new Connections; };
    // The library's SO_REUSEPORT would let a second service share the port unnoticed.
    server_.set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    server_.set_tcp_nodelay(true).set_payload_max_length(kMaxBodyBytes).set_keep_alive_timeout(2);
    errno = 0;
    const bool any_port = address.port == 0;
    if (any_port) address.port = server_.bind_to_any_port(address.host);
    if (any_port ? address.port < 0 : !server_.bind_to_port(address.host, address.port)) {
      throw Error("cannot listen on {}: {}", address.text(), errno == 0 ? "no such address" : last_system_error());
    }
  }
  ~State() { server_.stop(); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  void start(const Router& router, const Guard& guard) {
    const httplib::Server::Handler answer = [&, this](const httplib::Request& raw, httplib::Response& out) {
      send(response_or_error([&] {
             Request request = request_of(raw);
             guard.check_site(request);
             const Router::Route& route = router.route_of(request);
             if (route.access == Access::open) return route.handler(request);
             guard.check_token(request);
             turns_.acquire();
             const std::unique_ptr<Turns, decltype([](Turns* turns) { turns->release(); })> turn(&turns_);
             return route.handler(request);
           }),
           out);
    };
    // A pattern would be matched by std::regex, which recurses on each character of the path.
    server_.set_pre_routing_handler([answer](const httplib::Request& raw, httplib::Response& out) {
      if (raw.path.size() > kMaxPathBytes) {
        out.status = 414;
      } else if (!raw.has_header("Content-Length") && !raw.has_header("Transfer-Encoding")) {
        answer(raw, out);
      } else {
        return httplib::Server::HandlerResponse::Unhandled;
      }
      return httplib::Server::HandlerResponse::Handled;
    });
    server_.Get(".*", answer)
        .Post(".*", answer)
        .Put(".*", answer)
        .Patch(".*", answer)
        .Delete(".*", answer)
        .Options(".*", answer);
    server_.set_error_handler([this](const httplib::Request& /*raw*/, httplib::Response& out) {
      if (out.body.empty()) send(Response::error(out.status, httplib::status_message(out.status)), out);
    });
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();
  }

  Address address;

 private:
  using Turns = std::counting_semaphore<>;
  static constexpr size_t kMaxPathBytes = 1024;

  void send(Response response, httplib::Response& out) {
    if (response.stream && ++streams_ > kMaxStreams) {
      --streams_;
      response = Response::error(503, std::format("{} streams are open already", kMaxStreams));
    }
    response.headers.insert({{"Cache-Control", "no-store"},
                             {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
                             {"Cross-Origin-Resource-Policy", "same-origin"},
                             {"Referrer-Policy", "same-origin"},
                             {"X-Content-Type-Options", "nosniff"}});
    out.status = response.status;
    for (const auto& [name, value] : response.headers) out.set_header(name, value);
    if (!response.stream) {
      if (!response.type.empty()) out.set_content(std::move(response.body), response.type);
      return;
    }
    const auto provide = [next = std::move(response.stream)](size_t /*offset*/, httplib::DataSink& sink) {
      try {
        const std::optional<std::string> part = next();
        if (!part) sink.done();
        return !part || part->empty() || sink.write(part->data(), part->size());
      } catch (const std::exception& error) {
        spdlog::warn("a stream failed: {}", error.what());
        return false;
      }
    };
    out.set_chunked_content_provider(response.type, provide, [this](bool /*whole*/) { --streams_; });
  }

  httplib::Server server_;
  std::atomic<int> streams_ = 0;
  /// Bounds the memory of handlers that run at once. /healthz needs no turn.
  Turns turns_{24};
  std::jthread thread_;
};

Server::Server(const Address& address) : state_(std::make_unique<State>(address)) {}
Server::~Server() = default;

const Address& Server::address() const { return state_->address; }
void Server::start(const Router& router, const Guard& guard) { state_->start(router, guard); }

}  // namespace stillwatch::service::http
