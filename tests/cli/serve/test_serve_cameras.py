"""Every kind of source, and the ways in which cameras fail."""

import base64
import itertools
import json
import signal
import socket
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from rig import PASSWORD, Process, RtspServer, WebServer, camera, eventually, render, send_mjpeg, table


def assert_no_password(service, *folders):
    service.stop()
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    for path in [service.output, service.errors, *files]:
        for form in "p@ss", "p%40ss", "/#%21":
            assert form.encode() not in path.read_bytes(), path


def test_rtsp_over_tcp_and_udp_with_an_awkward_password(serve, running, tmp_path, passing):
    password = PASSWORD.replace(":", "")  # mediamtx takes none with a colon.
    server = running(RtspServer(tmp_path, password))
    running(server.publish(passing, "yard"))
    (tmp_path / "secret").write_text(password + "\n")
    config = (
        camera(name="file", url=server.url("yard"), username="admin", password_file="secret", udp=True)
        + camera(name="env", url=server.url("yard", "admin@"), password_env="CAMERA_SECRET")
        + camera(name="wrong", url=server.url("yard", f"admin:{password}x@"))
    )
    service = serve(server.url("yard", f"admin:{password}@"), config=config, env={"CAMERA_SECRET": password})

    for name in "file", "env", "127.0.0.1":
        eventually(lambda name=name: service.announced(camera=name, kind="appeared"))
    assert "401" in eventually(lambda: service.announced(camera="wrong", kind="offline"))[0]["reason"]
    assert server.output.read_text().count("with UDP") == 1
    assert service.camera("env")["url"] == server.url("yard", "admin:***@")
    (tmp_path / "pages").mkdir()
    for number, path in enumerate(["/api/cameras", "/api/events", "/api/status", "/metrics"]):
        (tmp_path / f"pages/{number}").write_text(str(service.get(path)))
    assert_no_password(service, tmp_path / "pages", tmp_path / "stillwatch-data")


def test_rtsp_sends_the_password_letter_for_letter(serve, running):
    listener = running(socket.create_server(("127.0.0.1", 0)))
    listener.settimeout(30)
    serve(f"rtsp://admin:{PASSWORD}@127.0.0.1:{listener.getsockname()[1]}/live")
    camera_side = running(running(listener.accept()[0]).makefile("rwb", buffering=0))
    assert b"p%40" not in b"".join(iter(camera_side.readline, b"\r\n"))
    camera_side.write(b'RTSP/1.0 401 Unauthorized\r\nCSeq: 1\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n')
    assert base64.b64encode(f"admin:{PASSWORD}".encode()) in b"".join(iter(camera_side.readline, b"\r\n"))


def test_a_camera_that_drops_out_and_stalls_comes_back(serve, running, tmp_path, quiet):
    server = running(RtspServer(tmp_path))
    service = serve(config=camera(name="gate", url=server.url("gate"), timeout=2) + camera(url=quiet))
    assert "404" in eventually(lambda: service.announced(kind="offline"))[0]["reason"]

    with server.publish(quiet, "gate"):
        service.wait_for("gate", "online")
    service.wait_for("gate", "offline")
    publisher = running(server.publish(quiet, "gate"))
    service.wait_for("gate", "online")
    publisher.process.send_signal(signal.SIGSTOP)
    assert service.wait_for("gate", "offline")["reason"] == "no answer for 2 s"
    assert "no answer" in service.get("/api/cameras/gate/picture.jpg", status=503)["error"]
    publisher.process.send_signal(signal.SIGCONT)
    service.wait_for("gate", "online")

    # Every connection started between keyframes, and nothing was made up from that.
    eventually(lambda: len(service.announced(camera="gate")) >= 6)
    assert [event["kind"] for event in service.announced(camera="gate")] == ["offline", "online"] * 3
    assert [event["kind"] for event in service.announced(camera="quiet")] == ["online"]


def test_silent_cameras_are_retried_and_hold_nothing_up(serve, running, quiet):
    silent = running(socket.create_server(("127.0.0.1", 0)))
    address = f"127.0.0.1:{silent.getsockname()[1]}"
    attempts = []
    failing = running(WebServer(lambda handler: (attempts.append(time.monotonic()), handler.reply(500))))
    service = serve(
        config=camera(name="rtsp", url=f"rtsp://{address}/", timeout=1)
        + camera(name="http", url=f"http://{address}/", timeout=1)
        + camera(name="patient", url=f"rtsp://{address}/", timeout=600)
        + camera(name="failing", url=failing.url("/"))
        + camera(name="device", url="/dev/null")
        + camera(url=quiet)
    )
    for name in "rtsp", "http":
        eventually(lambda name=name: service.camera(name)["failures"] >= 2)
        assert service.camera(name)["reason"] == "no answer for 1 s"
    assert service.camera("patient")["status"] == service.camera("device")["status"] == "offline"
    assert service.camera("quiet")["status"] == "online"
    eventually(lambda: len(attempts) >= 5)
    assert attempts[4] - attempts[3] >= 2
    service.stop()


def test_mjpeg_and_snapshot_urls(serve, running, tmp_path, jpegs):
    def answer(handler):
        address = urlsplit(handler.path)
        basic = "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
        if handler.headers["Authorization"] != basic and parse_qs(address.query).get("password") != [PASSWORD]:
            handler.reply(401, headers={"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})
        elif "video" in address.path:
            send_mjpeg(handler, itertools.cycle(jpegs))
        else:
            jpeg = jpegs[int(time.monotonic() * 10) % len(jpegs)]
            handler.reply(200, jpeg, {"Content-Type": "image/jpeg", "Content-Length": len(jpeg)})

    web = running(WebServer(answer))
    urls = {
        "mjpeg": web.url("/video.cgi", f"admin:{PASSWORD}@"),
        "mjpeg-named-as-a-still": web.url(f"/video.jpg?password={PASSWORD}"),
        "snapshot": web.url("/still.jpg", f"admin:{PASSWORD}@"),
        "snapshot-script": web.url(f"/snap.cgi?password={PASSWORD}&channel=1"),
    }
    service = serve(config="".join(camera(name=name, url=url) for name, url in urls.items()))
    for name in urls:
        eventually(lambda name=name: service.announced(camera=name, kind="appeared"))
        assert service.camera(name)["failures"] == 0
    assert_no_password(service, tmp_path / "stillwatch-data")


def test_frozen_blind_and_moved(serve, tmp_path, ffmpeg, passing, quiet):
    h264 = ["-c:v", "libx264", "-preset", "ultrafast", "-g", 20]
    ffmpeg("-i", quiet, "-vf", "trim=end=1,tpad=stop_mode=clone:stop_duration=40", *h264, tmp_path / "frozen.mp4")
    render(tmp_path / "covered.mp4", 20, filters="drawbox=c=0x181818:t=fill:enable='gte(t,1)',noise=alls=12:allf=t")
    render(tmp_path / "turned.mp4", 20, filters="scroll=hpos=0.2,hflip=enable='gte(t,2)'")
    render(tmp_path / "night.mp4", 20, filters="hue=s=0:b=2.5:enable='gte(t,2)'")
    names = ["frozen", "covered", "turned", "night"]
    service = serve(passing, config="".join(camera(url=f"{name}.mp4", frozen_after=4) for name in names))

    service.wait_for("frozen", "frozen")
    service.wait_for("covered", "blind")
    eventually(lambda: service.announced(kind="moved"))
    eventually(lambda: service.camera("night")["looks"] > 45)
    troubles = [(e["camera"], e["kind"]) for e in service.announced() if "track" not in e and e["kind"] != "online"]
    assert sorted(troubles) == [("covered", "blind"), ("frozen", "frozen"), ("turned", "moved")]


def test_a_camera_that_changes_its_size_keeps_its_zones(serve, tmp_path):
    parts = [render(tmp_path / "a.ts", 1), render(tmp_path / "b.ts", 5, (480, 360), mover="x=(t-1)*200-80:y=200")]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    service = serve(config=camera(url="both.ts") + table("[camera.zone]", name="right", points=[0.7, 0, 0.3, 1]))
    (event, *_) = eventually(lambda: service.announced(kind="entered"))
    assert event["width"] == 480 and event["box"][0] + event["box"][2] / 2 >= 0.7 * 480


def test_a_camera_faster_than_the_analysis_has_frames_dropped_and_counted(serve, running, tmp_path, ffmpeg, passing):
    ffmpeg("-stream_loop", 49, "-i", passing, "-c", "copy", tmp_path / "long.ts")

    def all_at_once(handler):
        handler.reply(200, (tmp_path / "long.ts").read_bytes(), {"Content-Type": "video/mp2t"})
        handler.server.closed.wait()

    service = serve(config=camera(name="gate", url=running(WebServer(all_at_once)).url("/")))
    state = eventually(lambda: (now := service.camera("gate"))["looks"] + now["dropped"] >= 995 and now)
    assert state["dropped"] > 0 and state["slowed"] == "overload" and "some are dropped" in service.log


def test_locate_follows_a_camera_through_an_outage(stillwatch, running, tmp_path, passing):
    server = running(RtspServer(tmp_path))
    command = [stillwatch.path, "locate", server.url("yard"), "--detector", "none", "--rate", 5]
    with server.publish(passing, "yard"):
        locate = running(Process(tmp_path, "locate", *command))
        eventually(lambda: len(locate.lines) >= 3)
    eventually(lambda: "connecting again" in locate.log)
    before = len(locate.lines)
    running(server.publish(passing, "yard"))
    eventually(lambda: len(locate.lines) >= before + 3)
    locate.process.send_signal(signal.SIGINT)
    assert locate.process.wait(10) == 0

    records = [json.loads(line) for line in locate.lines]
    assert all(a["time"] < b["time"] and a["frame"] < b["frame"] for a, b in itertools.pairwise(records))
    assert len(stillwatch.records(*command[1:], "--end", 1)) == 5


def test_rtsp_is_timed_by_its_timestamps_and_not_by_the_rate_it_declares(stillwatch, running, tmp_path, ffmpeg, quiet):
    # Every frame is a keyframe, so the first packet, which comes with no timestamp, is shown.
    ffmpeg("-i", quiet, "-g", 1, "-preset", "ultrafast", "-bsf:v", "h264_metadata=tick_rate=100", tmp_path / "a.mp4")
    server = running(RtspServer(tmp_path))
    running(server.publish(tmp_path / "a.mp4", "yard"))
    records = stillwatch.records("locate", server.url("yard"), "--detector", "none", "--end", 2.5)
    assert [record["frame"] for record in records] == pytest.approx([0, 10, 20], abs=1)


def test_locate_gives_up_on_a_camera_that_stays_away(stillwatch, running, jpegs):
    def stall(handler):
        if not connections:
            connections.append(handler)
            send_mjpeg(handler, jpegs[:10])
        handler.server.closed.wait()

    connections = []
    url = running(WebServer(stall)).url("/video")
    done = stillwatch.run("locate", url, "--detector", "none", "--timeout", 1, "--reconnect", 2, status=1)
    assert done.stdout and done.stderr.splitlines()[-1].endswith("no answer for 1 s")


@pytest.mark.parametrize(("options", "lines"), [([], 1), (["--endless", "--end", 2], 2)])
def test_locate_takes_a_snapshot_url_once_or_endlessly(stillwatch, running, jpegs, options, lines):
    url = running(WebServer(lambda handler: handler.reply(200, jpegs[0]))).url("/still.jpg")
    assert len(stillwatch.records("locate", url, "--detector", "none", *options)) == lines
