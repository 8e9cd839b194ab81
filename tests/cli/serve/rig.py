"""A site on loopback, for the service's tests and benchmarks: the service itself, cameras, a broker and a webhook."""

import base64
import contextlib
import hashlib
import http.client
import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import numpy as np

AWKWARD_NAME = '<b>Tor "3" & Café/+#</b>'
PASSWORD = "p@ss:/#%21"


def eventually(condition, seconds=30):
    """The first true value of condition()."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"line {condition.__code__.co_firstlineno} did not come true"
        time.sleep(0.05)
    return value


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def tool(name):
    return shutil.which(name, path=f"{sys.prefix}/bin:{sys.prefix}/sbin:{os.environ['PATH']}") or name


def toml(**settings):
    """Keys and values, on a line each."""
    values = {key: json.dumps(value, default=str, ensure_ascii=False) for key, value in settings.items()}
    return "".join(f"{key} = {value}\n" for key, value in values.items())


def table(heading, **settings):
    return f"[{heading}]\n" + toml(**settings)


def camera(**settings):
    return table("[camera]", **settings)


class Process:
    """A program whose output goes to files. Use it in a `with`."""

    def __init__(self, folder, name, *command, env=None):
        self.output, self.errors = Path(folder, f"{name}.out"), Path(folder, f"{name}.log")
        with self.output.open("w") as output, self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env=os.environ | (env or {}),
            )

    @property
    def log(self):
        return self.errors.read_text()

    @property
    def lines(self):
        """The whole lines that it has printed."""
        return self.output.read_text(errors="replace").split("\n")[:-1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.kill()


class Service(Process):
    def __init__(self, program, folder, *arguments, name="serve", listen="127.0.0.1:0", token=None, env=None):
        super().__init__(folder, name, program, "serve", *arguments, "--listen", listen, env=env)
        self.token = token
        pattern = r"listening on \S+:(\d+)"
        eventually(lambda: re.search(pattern, self.log) or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log
        self.port = int(re.search(pattern, self.log)[1])

    def open(self, method, path, body=None, headers=None):
        """The response, unread. A body that is not bytes is sent as JSON."""
        usual = {"Connection": "close"} | ({"Authorization": f"Bearer {self.token}"} if self.token else {})
        if body is not None and not isinstance(body, bytes):
            body, usual["Content-Type"] = json.dumps(body), "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(method, path, body, usual | (headers or {}))
        return connection.getresponse()

    def ask(self, method, path, body=None, headers=None, status=200):
        with self.open(method, path, body, headers) as response:
            content = response.read()
        assert response.status == status, content
        return json.loads(content) if response.getheader("Content-Type") == "application/json" else content

    def get(self, path, **options):
        return self.ask("GET", path, **options)

    def camera(self, name):
        return self.get(f"/api/cameras/{quote(name, safe='')}")

    def wait_for(self, name, status, seconds=30):
        return eventually(lambda: (state := self.camera(name))["status"] == status and state, seconds)

    def announced(self, **wanted):
        """The events that it has printed, with these values."""
        return [event for event in map(json.loads, self.lines) if wanted.items() <= event.items()]

    def stop(self):
        """As Ctrl-C does."""
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(20) == 0, self.log

    def __exit__(self, *failure):
        try:
            if self.process.returncode is None:
                self.stop()
        finally:
            self.kill()
        assert "Sanitizer" not in self.log, self.log


class RtspServer(Process):
    """A real mediamtx, with nothing but RTSP. With a password, readers must give it as the user "admin"."""

    def __init__(self, folder, password=None):
        self.folder, self.port = folder, free_port()
        rtp = next(port for port in iter(lambda: free_port(socket.SOCK_DGRAM), 0) if port % 2 == 0)
        reader = {"user": "any"}
        if password:
            digest = base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
            reader = {"user": "admin", "pass": f"sha256:{digest}"}
        users = [
            {"user": "any", "permissions": [{"action": "publish"}]},
            reader | {"permissions": [{"action": "read"}]},
        ]
        settings = dict.fromkeys(["rtmp", "hls", "webrtc", "srt", "api", "metrics", "pprof", "playback"], False) | {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp", "udp"],
            "rtpAddress": f"127.0.0.1:{rtp}",
            "rtcpAddress": f"127.0.0.1:{rtp + 1}",
            "authInternalUsers": users,
            "paths": {"all_others": {}},
        }
        Path(folder, "mediamtx.yml").write_text(json.dumps(settings))
        super().__init__(folder, "mediamtx", tool("mediamtx"), "mediamtx.yml")
        eventually(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, self.lines

    def url(self, path, credentials=""):
        return f"rtsp://{credentials}127.0.0.1:{self.port}/{path}"

    def publish(self, video, path, start=0):
        """Loops a video, without encoding it again."""
        marker = f"is publishing to path '{path}'"
        before = self.output.read_text().count(marker)
        source = ["-re", "-stream_loop", -1, "-ss", start, "-i", video]
        target = ["-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", self.url(path)]
        publisher = Process(self.folder, f"publish-{path}", tool("ffmpeg"), "-v", "error", *source, *target)
        eventually(lambda: self.output.read_text().count(marker) > before)
        return publisher


class Broker(Process):
    """A real mosquitto. `settings` are further lines of its configuration."""

    def __init__(self, folder, port=None, settings="allow_anonymous true"):
        self.folder, self.port = folder, port or free_port()
        user = "user root\n" if os.geteuid() == 0 else ""
        Path(folder, "mosquitto.conf").write_text(f"{user}listener {self.port} 127.0.0.1\n{settings}\n")
        super().__init__(folder, "mosquitto", tool("mosquitto"), "-c", "mosquitto.conf")
        eventually(lambda: is_listening(self.port))

    def subscribe(self, *options):
        return Subscriber(self, *options)


class Subscriber(Process):
    count = 0

    def __init__(self, broker, *options):
        Subscriber.count += 1
        command = [tool("mosquitto_sub"), "-h", "127.0.0.1", "-p", broker.port, "-t", "#", "-F", "%r %t %x", *options]
        super().__init__(broker.folder, f"subscriber-{Subscriber.count}", *command)

    def messages(self, pattern, retained=None):
        """(topic, payload) for the topics that fit the regular expression."""
        parts = [line.split(" ") for line in self.lines]
        return [
            (topic, bytes.fromhex(payload))
            for kept, topic, payload in parts
            if re.fullmatch(pattern, topic) and retained in (None, kept == "1")
        ]

    def last(self, pattern):
        return (self.messages(pattern) or [(None, None)])[-1][1]


class WebServer(ThreadingHTTPServer):
    """Gives each request to answer(handler). A handler that runs long must end once `server.closed` is set."""

    def __init__(self, answer, port=0, tls=None):
        """`tls` is what certificate() gives."""

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with contextlib.suppress(ConnectionError):
                    answer(self)

            do_POST = do_GET

            def reply(self, status, body=b"", headers=None):
                self.send_response(status)
                for name, value in (headers or {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", port), Handler)
        self.scheme = "https" if tls else "http"
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls, tls.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def url(self, path, credentials=""):
        return f"{self.scheme}://{credentials}127.0.0.1:{self.server_port}{path}"

    def kill(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def __exit__(self, *failure):
        self.kill()


def certificate(folder, name):
    """Writes NAME.pem, which is self-signed for 127.0.0.1, and NAME.key."""
    subject = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
    command = [tool("openssl"), "req", "-x509", *key, *subject, "-out", f"{name}.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return Path(folder, f"{name}.pem")


def grey_of(jpeg):
    command = [tool("ffmpeg"), "-v", "error", "-i", "-", "-s", "100x100", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    pixels = subprocess.run(command, input=jpeg, capture_output=True, check=True).stdout
    return np.frombuffer(pixels, np.uint8).reshape(100, 100)


def send_mjpeg(handler, jpegs, rate=10):
    """Answers as an MJPEG camera does."""
    handler.reply(200, headers={"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
    for jpeg in jpegs:
        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
        handler.wfile.write(head.encode() + jpeg + b"\r\n")
        if handler.server.closed.wait(1 / rate):
            return


def render(path, seconds, size=(320, 180), rate=10, mover=None, filters="null", seed=1):
    """Writes H.264 of a textured yard with sensor noise. `mover` is FFmpeg's x and y for a 40-pixel thing in it."""
    width, height = size
    ground = f"color=gray:s=32x18:r={rate},noise=c0s=70:c0_seed={seed},scale={width}:{height},setsar=1"
    thing = f"color=0xe04020:s=8x8:r={rate},noise=c0s=90,scale={height * 2 // 9}:-1"
    scene = f"{ground}[a];{thing}[b];[a][b]overlay={mover}" if mover else ground
    graph = f"{scene},noise=c0s=5:c0f=t,{filters}"
    encoder = ["-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-g", rate]
    command = [tool("ffmpeg"), "-v", "error", "-y", "-f", "lavfi", "-i", graph, "-t", seconds, *encoder, path]
    subprocess.run(list(map(str, command)), check=True)
    return path
