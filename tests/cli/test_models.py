"""`stillwatch models`, against a mirror on loopback."""

import json
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

NAME = "mobilenetv3"


@pytest.fixture(scope="module")
def weights(stillwatch):
    (record,) = stillwatch.records("models", "fetch", NAME)
    return Path(record["path"]).read_bytes()


class Mirror(ThreadingHTTPServer):
    """Serves `body` at any path, and can break off or fall silent after `limit` bytes."""

    def __init__(self, body):
        super().__init__(("127.0.0.1", 0), MirrorHandler)
        self.body, self.limit, self.ranges, self.requests = body, None, True, []
        self.may_close = threading.Event()
        self.may_close.set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"HF_ENDPOINT": self.url + "/", "no_proxy": "127.0.0.1"}


class MirrorHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if mirror.ranges else 0
        mirror.requests.append((self.path, start))
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(mirror.body) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(mirror.body) - 1}/{len(mirror.body)}")
        self.end_headers()
        try:
            self.wfile.write(mirror.body[start : mirror.limit])
        except ConnectionError:
            return
        mirror.may_close.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(weights):
    with Mirror(weights) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.may_close.set()
        server.shutdown()


@pytest.fixture
def offline():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield {"HF_ENDPOINT": f"http://user:secret@127.0.0.1:{closed.getsockname()[1]}", "no_proxy": "127.0.0.1"}


def fetch(folder):
    return "models", "fetch", NAME, "--models", folder


def test_list_says_what_is_downloaded(stillwatch, mirror, tmp_path):
    def downloaded():
        listed = stillwatch.records("models", "list", env={"STILLWATCH_MODELS": str(tmp_path)})
        assert len(listed) == 6
        return [record["name"] for record in listed if record["downloaded"]]

    assert downloaded() == []
    (record,) = stillwatch.records(*fetch(tmp_path), env=mirror.env)
    assert downloaded() == [NAME]
    assert mirror.requests == [(f"/{record['repository']}/resolve/{record['revision']}/model.safetensors", 0)]
    assert "there are detr-resnet-50" in stillwatch.error("models", "fetch", "yolo", status=2)


def test_without_a_network_the_error_says_which_file_to_put_where(stillwatch, offline, weights, tmp_path):
    line = stillwatch.error(*fetch(tmp_path), env=offline)
    assert "https://huggingface.co/timm/mobilenetv3_large_100.ra_in1k/resolve/" in line
    assert "secret" not in line
    place = Path(line.split("put it at ")[1])
    place.write_bytes(weights[:-1] + b"?")
    assert "damaged" in stillwatch.error(*fetch(tmp_path), env=offline)
    place.write_bytes(weights)
    stillwatch.run("models", "export", NAME, "--models", tmp_path, "--output", tmp_path / "m.onnx", env=offline)


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_leaves_nothing_whole_and_carries_on(stillwatch, mirror, weights, tmp_path, ranges):
    mirror.limit, mirror.ranges = 1_000_000, ranges
    assert "cannot download" in stillwatch.error(*fetch(tmp_path), env=mirror.env)
    assert not list(tmp_path.rglob("*.safetensors"))
    mirror.limit = None
    (record,) = stillwatch.records(*fetch(tmp_path), env=mirror.env)
    assert Path(record["path"]).read_bytes() == weights
    assert mirror.requests[-1][1] == (1_000_000 if ranges else 0)
    assert not list(tmp_path.rglob("*.part"))


@pytest.mark.parametrize("damage", [lambda body: b"<html>sign in</html>", lambda body: body[::-1]])
def test_wrong_bytes_are_not_kept(stillwatch, mirror, tmp_path, damage):
    mirror.body = damage(mirror.body)
    assert "wrong checksum" in stillwatch.error(*fetch(tmp_path), env=mirror.env)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_ctrl_c_ends_a_stalled_download(stillwatch, mirror, tmp_path):
    mirror.limit = 1000
    mirror.may_close.clear()
    with subprocess.Popen([stillwatch.path, *fetch(tmp_path)], env=mirror.env, stderr=subprocess.DEVNULL) as process:
        while not mirror.requests and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) != 0
    assert not list(tmp_path.rglob("*.safetensors"))


def test_processes_that_start_together_download_once(stillwatch, mirror, tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: stillwatch.run(*fetch(tmp_path), env=mirror.env), range(3)))
    assert len(mirror.requests) == 1


def test_a_proxy_is_used(stillwatch, mirror, offline, tmp_path):
    stillwatch.run(*fetch(tmp_path), env=offline | {"http_proxy": mirror.url, "no_proxy": "", "NO_PROXY": ""})
    assert mirror.requests[0][0].startswith("http://127.0.0.1:")


@pytest.fixture(scope="module")
def street(data, ffmpeg, tmp_path_factory):
    path = tmp_path_factory.mktemp("street") / "street.png"
    ffmpeg("-ss", 8, "-i", data / "boxes/campus/video.mp4", "-frames:v", 1, path)
    return path


@pytest.mark.parametrize("precision", ["fp32", pytest.param("fp16", marks=pytest.mark.slow), "int8"])
def test_an_export_serves_as_the_detector(stillwatch, street, tmp_path, precision):
    def people(*options):
        (record,) = stillwatch.records("locate", street, "--method", "paper", "--precision", precision, *options)
        return sorted(found["box"] for found in record["objects"] if found["label"] == "person")

    exported = tmp_path / "new folder/detr.onnx"
    done = stillwatch.run("models", "export", "detr-resnet-50", "--precision", precision, "--output", exported)
    assert json.loads(done.stdout)["precision"] == precision
    built_in, from_file = people(), people("--detector", exported)
    assert len(built_in) >= 3
    if precision == "int8":  # The built-in graph has kernels of its own.
        assert all(any(box == pytest.approx(other, abs=8) for other in from_file) for box in built_in)
    else:
        assert from_file == built_in
