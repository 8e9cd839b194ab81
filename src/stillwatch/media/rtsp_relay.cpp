#include "stillwatch/media/rtsp_relay.h"

#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <format>
#include <random>
#include <sstream>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/media/digest_login.h"
#include "stillwatch/media/ffmpeg.h"

namespace stillwatch::media {
namespace {

using BioPtr = std::unique_ptr<BIO, FreeByValue<BIO_free_all>>;

constexpr size_t kLongestMessage = 1 << 18;
constexpr int kPollMilliseconds = 50;

pollfd waiting_on(BIO* link) {
  return {.fd = static_cast<int>(BIO_get_fd(link, nullptr)),
          .events = static_cast<short>(BIO_should_read(link) ? POLLIN : POLLOUT)};
}

/// Repeats a call on a non-blocking link until it has worked. False if it fails, or the relay ends.
template <class Call>
bool persist(BIO* link, const std::stop_token& stop, const Call& call) {
  while (call() <= 0) {
    if (!BIO_should_retry(link) || stop.stop_requested()) return false;
    pollfd ready = waiting_on(link);
    poll(&ready, 1, kPollMilliseconds);
  }
  return true;
}

/// One side of the session.
struct Peer {
  BioPtr link;
  std::string received;

  /// Takes what has come, without waiting. False once the connection has ended.
  bool receive() {
    std::array<char, 1 << 14> part{};
    while (received.size() < kLongestMessage) {
      const int count = BIO_read(link.get(), part.data(), part.size());
      if (count <= 0) return BIO_should_retry(link.get()) != 0;
      received.append(part.data(), count);
    }
    return whole_bytes() > 0;
  }

  /// The length of the first message, which is a packet that starts with $ or a head with its body. 0 until it is
  /// whole.
  size_t whole_bytes() const {
    const auto byte = [&](size_t i) { return size_t{static_cast<unsigned char>(received[i])}; };
    size_t length = 0;
    if (received.starts_with('$')) {
      if (received.size() >= 4) length = 4 + (byte(2) << 8 | byte(3));
    } else if (const size_t blank = received.find("\r\n\r\n"); blank != std::string::npos) {
      constexpr std::string_view kField = "\ncontent-length:";
      const size_t field = lower_case(received.substr(0, blank)).find(kField);
      const size_t body = field == std::string::npos ? 0 : std::strtoul(&received[field + kField.size()], nullptr, 10);
      length = blank + 4 + std::min(body, kLongestMessage);
    }
    return length <= received.size() ? length : 0;
  }

  /// Empty until one is whole.
  std::string take_message() {
    std::string message = received.substr(0, whole_bytes());
    received.erase(0, message.size());
    return message;
  }

  bool send(std::string_view bytes, const std::stop_token& stop) const {
    for (size_t count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
      if (!persist(link.get(), stop, [&] { return BIO_write_ex(link.get(), bytes.data(), bytes.size(), &count); }))
        return false;
    }
    return true;
  }
};

BioPtr link_to(const Url& camera) {
  BioPtr link(BIO_new(BIO_s_connect()));
  BIO_set_conn_hostname(link.get(), std::format("{}:{}", camera.host(), camera.port()).c_str());
  BIO_set_nbio(link.get(), 1);
  if (camera.scheme() != "rtsps") return link;
  const std::unique_ptr<SSL_CTX, FreeByValue<SSL_CTX_free>> context(SSL_CTX_new(TLS_client_method()));
  return BioPtr(BIO_push(BIO_new_ssl(context.get(), 1), link.release()));
}

struct Session {
  Url url;
  std::string own_origin;
  std::string user_agent;
  std::optional<DigestLogin> login;

  /// The request as the camera gets it. Empty if it is not FFmpeg's.
  std::string signed_request(std::string request) {
    if (request.starts_with('$')) return request;
    const size_t agent = request.find(user_agent);
    if (agent == std::string::npos) return "";
    request.replace(agent, user_agent.size(), "stillwatch");
    if (const size_t origin = request.find(own_origin); origin != std::string::npos)
      request.replace(origin, own_origin.size(), std::format("{}://{}:{}", url.scheme(), url.host(), url.port()));
    std::string method;
    std::string target;
    std::istringstream(request) >> method >> target;
    return login ? request.insert(request.find('\n') + 1, login->header_for(url, method, target)) : request;
  }

  /// FFmpeg gets the refusal too, and asks again.
  void note_answer(const std::string& answer) {
    if (!answer.starts_with("RTSP/1.0 401")) return;
    std::istringstream lines(answer);
    for (std::string line; std::getline(lines, line);) {
      if (std::optional<DigestLogin> asked = DigestLogin::asked_by(line)) login = std::move(asked);
    }
  }

  void run(BioPtr listener, const std::stop_token& stop) {
    if (!persist(listener.get(), stop, [&] { return BIO_do_accept(listener.get()); })) return;
    Peer player{BioPtr(BIO_pop(listener.get()))};
    listener.reset();
    BIO_socket_nbio(static_cast<int>(BIO_get_fd(player.link.get(), nullptr)), 1);
    Peer camera{link_to(url)};
    if (!persist(camera.link.get(), stop, [&] { return BIO_do_connect(camera.link.get()); })) return;
    for (bool open = true; open;) {
      open = !stop.stop_requested() && player.receive() && camera.receive();
      for (std::string request; !(request = player.take_message()).empty();) {
        request = signed_request(std::move(request));
        if (request.empty() || !camera.send(request, stop)) return;
      }
      for (std::string answer; !(answer = camera.take_message()).empty();) {
        note_answer(answer);
        if (!player.send(answer, stop)) return;
      }
      std::array ready = {waiting_on(player.link.get()), waiting_on(camera.link.get())};
      for (pollfd& one : ready) one.events = POLLIN;
      poll(ready.data(), ready.size(), kPollMilliseconds);
    }
  }
};

}  // namespace

RtspRelay::RtspRelay(const Url& camera, CertificatePins pins) {
  BioPtr listener(BIO_new_accept("127.0.0.1:0"));
  BIO_set_nbio_accept(listener.get(), 1);
  if (BIO_do_accept(listener.get()) <= 0) throw Error("cannot listen on loopback, to log in to the camera");
  std::random_device random;
  user_agent_ = std::format("stillwatch-{:08x}{:08x}{:08x}", random(), random(), random());
  Session session{camera, std::format("rtsp://127.0.0.1:{}", BIO_get_accept_port(listener.get())), user_agent_};
  address_ = session.own_origin + camera.target_with_secrets();
  thread_ = std::jthread([session = std::move(session), listener = std::move(listener),
                          pins = std::move(pins)](const std::stop_token& stop) mutable {
    sigset_t broken_pipe;  // OpenSSL writes to sockets without MSG_NOSIGNAL.
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    const CertificatePins::Scope checked(&pins);
    session.run(std::move(listener), stop);
  });
}

}  // namespace stillwatch::media
