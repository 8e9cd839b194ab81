"""Cameras as they really answer, through `stillwatch locate`."""

import contextlib
import hashlib
import re
import socket
import subprocess
import threading

import pytest
from rig import PASSWORD, RtspServer, WebServer, certificate, free_port, render

FAST = ("--detector", "none", "--threads", 1, "--reconnect", 0)


@pytest.mark.parametrize("name", ["snapshot.jpg", "snap.cgi"])
def test_a_snapshot_needs_no_length(stillwatch, running, jpegs, name):
    web = running(WebServer(lambda handler: handler.reply(200, jpegs[0], {"Content-Type": "image/jpeg"})))
    assert stillwatch.records("locate", web.url(f"/{name}"), *FAST)[0]["width"] == 320


def test_a_picture_comes_through_a_pipe(stillwatch, jpegs):
    command = [stillwatch.path, "locate", "/dev/stdin", *map(str, FAST)]
    assert b'"width":320' in subprocess.run(command, input=jpegs[0], capture_output=True, check=True).stdout


@pytest.mark.parametrize("flags", ["frag_keyframe+empty_moov", "frag_keyframe"])
def test_fragmented_mp4_of_no_length_is_a_camera(stillwatch, running, ffmpeg, tmp_path, quiet, flags):
    ffmpeg("-i", quiet, "-c", "copy", "-movflags", flags, tmp_path / "live.mp4")
    video = (tmp_path / "live.mp4").read_bytes()
    web = running(WebServer(lambda handler: handler.reply(200, video, {"Content-Type": "video/mp4"})))
    assert "needs a recording" in stillwatch.error("bench", "locate", web.url("/live.mp4"), "--detector", "none")


def test_a_leap_in_a_cameras_timestamps_takes_no_time(stillwatch, running, ffmpeg, tmp_path, passing):
    leap = r"setts=ts=TS+gte(N\,20)*3600/TB"
    ffmpeg("-i", passing, "-c", "copy", "-bsf:v", leap, "-f", "mpegts", tmp_path / "live.ts")
    video = (tmp_path / "live.ts").read_bytes()
    web = running(WebServer(lambda handler: handler.reply(200, video, {"Content-Type": "video/mp2t"})))
    assert 3 <= stillwatch.records("locate", web.url("/live.ts"), *FAST, "--end", 3.5)[-1]["time"] < 3.5


@pytest.mark.parametrize("container", ["mp4", "ts"])
def test_hevc_with_temporal_layers_is_whole(stillwatch, ffmpeg, tmp_path, container):
    source, stream = render(tmp_path / "in.mp4", 4, rate=25, mover="x=t*60:y=80"), tmp_path / "x265.ts"
    ffmpeg("-i", source, "-c:v", "libx265", "-x265-params", "temporal-layers=1:log-level=none", stream)
    # The higher layer refers to the lower one's TRAIL_R pictures. Cameras' encoders call such pictures TRAIL_N.
    assert b"\0\0\1\2\1" in stream.read_bytes()
    stream.write_bytes(stream.read_bytes().replace(b"\0\0\1\2\1", b"\0\0\1\0\1"))
    video = tmp_path / f"layers.{container}"
    ffmpeg("-i", stream, "-c", "copy", video)
    done = stillwatch.run("locate", video, *FAST, "--rate", 3, "--looks", 3)
    assert len(done.stdout.splitlines()) == 12 and "damaged" not in done.stderr


def test_av1_is_refused_on_hardware_only_where_no_decoder_of_it_fits(stillwatch, ffmpeg, tmp_path, quiet):
    ffmpeg("-i", quiet, "-frames:v", 2, "-c:v", "libaom-av1", "-cpu-used", 8, tmp_path / "av1.mp4")
    command = [stillwatch.path, "locate", tmp_path / "av1.mp4", *map(str, FAST), "--hwaccel"]
    for device, fits in ("cuda", True), ("drm", False):
        log = subprocess.run([*command, device], capture_output=True, text=True, check=False).stderr
        assert (f"has no {device} decoder" not in log) == fits


def test_a_certificate_that_changes_gets_no_password(stillwatch, tmp_path, jpegs):
    port, asked, state = free_port(), [], {"XDG_STATE_HOME": str(tmp_path / "state")}
    url = f"https://admin:secret@127.0.0.1:{port}/snapshot.jpg"

    def camera_with(name):
        def answer(handler):
            asked.append(name)
            handler.reply(200, jpegs[0])

        return WebServer(answer, port=port, tls=certificate(tmp_path, name))

    with camera_with("first"):
        for _ in range(2):
            stillwatch.run("locate", url, *FAST, env=state)
    with camera_with("second"):
        (pin,) = (tmp_path / "state/stillwatch/certificates").iterdir()
        assert f"remove {pin}" in stillwatch.error("locate", url, *FAST, env=state)
        assert "second" not in asked
        stillwatch.run("locate", url, *FAST, env=state | {"SSL_CERT_FILE": str(tmp_path / "second.pem")})
        pin.unlink()
        stillwatch.run("locate", url, *FAST, env=state)


CHALLENGE = 'Digest realm="a, b", nonce="n1", qop="auth", algorithm=SHA-256'


def has_sha256_login(method, header):
    got = {key: quoted or bare for key, quoted, bare in re.findall(r'(\w+)=(?:"([^"]*)"|([^,\s]+))', header or "")}

    def digest(*parts):
        return hashlib.sha256(":".join(parts).encode()).hexdigest()

    secret, request = digest("admin", "a, b", PASSWORD), digest(method, got.get("uri", ""))
    return got.get("response") == digest(secret, "n1", got.get("nc", ""), got.get("cnonce", ""), "auth", request)


def test_an_http_camera_may_ask_for_sha256(stillwatch, running, jpegs):
    def answer(handler):
        if has_sha256_login("GET", handler.headers["Authorization"]):
            handler.reply(200, jpegs[0])
        else:
            handler.reply(401, headers={"WWW-Authenticate": CHALLENGE, "Content-Length": 0})

    web = running(WebServer(answer))
    assert stillwatch.records("locate", web.url("/a.jpg?channel=1", f"admin:{PASSWORD}@"), *FAST)
    assert "401" in stillwatch.error("locate", web.url("/a.jpg", "admin:wrong@"), *FAST)


def guard_rtsp(listener, port):
    """Stands before an RTSP server, and passes on only requests with the login."""

    def copy(source, target):
        while part := source.recv(1 << 16):
            target.sendall(part)

    def serve(client):
        with client, socket.create_connection(("127.0.0.1", port)) as server, client.makefile("rb") as lines:
            threading.Thread(target=quietly, args=[copy, server, client], daemon=True).start()
            while head := b"".join(iter(lambda: lines.readline().removeprefix(b"\r\n"), b"")).decode("latin1"):
                if has_sha256_login(head.split()[0], head):
                    server.sendall(re.sub(r"Authorization.*\n", "", head).encode("latin1") + b"\r\n")
                else:
                    number = re.search(r"CSeq: \d+", head)[0]
                    client.sendall(f"RTSP/1.0 401 No\r\n{number}\r\nWWW-Authenticate: {CHALLENGE}\r\n\r\n".encode())

    while True:
        threading.Thread(target=quietly, args=[serve, listener.accept()[0]], daemon=True).start()


def quietly(function, *arguments):
    with contextlib.suppress(OSError):
        function(*arguments)


def test_an_rtsp_camera_may_ask_for_sha256(stillwatch, running, tmp_path, quiet):
    server = running(RtspServer(tmp_path))
    running(server.publish(quiet, "live"))
    listener = running(socket.create_server(("127.0.0.1", 0)))
    threading.Thread(target=quietly, args=[guard_rtsp, listener, server.port], daemon=True).start()
    address = f"127.0.0.1:{listener.getsockname()[1]}/live"
    assert len(stillwatch.records("locate", f"rtsp://admin:{PASSWORD}@{address}", *FAST, "--end", 2)) == 2
    assert "401" in stillwatch.error("locate", f"rtsp://admin:wrong@{address}", *FAST)
