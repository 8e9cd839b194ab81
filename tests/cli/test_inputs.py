"""Awkward pictures, names and sizes, through the commands that read them."""

import csv
import json
import os
import resource
import shutil
import struct
import subprocess
import zlib

import pytest

FAST = ("--detector", "none", "--threads", 1)
SMALL_BACKBONE = ("--backbone", "mobilenetv3", "--threads", 1)
NAMES = ["a b é", "a:b", "-a", "f%d{}", "[gate]", os.fsdecode(b"caf\xe9")]


def shown(name):
    """As records give it."""
    return os.fsencode(name).decode(errors="replace")


def png(width, height, rows=b"", colour=0, extra=()):
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, colour, 0, 0, 0)), *extra]
    chunks += [(b"IDAT", zlib.compress(rows, 1)), (b"IEND", b"")]
    parts = (struct.pack(">I", len(d)) + kind + d + struct.pack(">I", zlib.crc32(kind + d)) for kind, d in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


def segment(marker, body):
    return bytes([0xFF, marker]) + struct.pack(">H", len(body) + 2) + body


def flat_jpeg(levels, extra=b"", size=(8, 8)):
    """One block for each component, at a level of 128 ± 64 to 127. FFmpeg cannot write grey or CMYK ones."""
    count = len(levels)
    components = [bytes([n + 1]) for n in range(count)]
    # Each Huffman table has the one code 0: for a mean of seven bits, and for the end of a block.
    bits = "".join(f"0{level - 128 if level > 128 else level - 1:07b}0" for level in levels)
    return b"".join(
        [
            b"\xff\xd8" + extra + segment(0xDB, b"\0" + b"\x08" * 64),
            segment(0xC0, struct.pack(">BHHB", 8, size[1], size[0], count) + b"\x11\0".join([*components, b""])),
            segment(0xC4, b"\x00\x01" + bytes(15) + b"\x07" + b"\x10\x01" + bytes(15) + b"\x00"),
            segment(0xDA, bytes([count]) + b"\0".join([*components, b""]) + b"\0\x3f\0"),
            int(bits.ljust(8 * (count + 1), "1"), 2).to_bytes(count + 1).replace(b"\xff", b"\xff\0") + b"\xff\xd9",
        ]
    )


def exif(orientation):
    return b"II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, orientation, 0)


def pixels_of(path):
    return subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])


@pytest.fixture
def seen(stillwatch, tmp_path):
    """The size and the pixels of a picture, as the program sees it."""

    def look(path):
        (record,) = stillwatch.records("locate", path, *FAST, "--start", 3, "--output", tmp_path / "seen.png")
        return (record["width"], record["height"]), pixels_of(tmp_path / "seen.png")

    return look


@pytest.fixture(scope="module")
def passing(ffmpeg, tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "passing.mp4"
    scene = "color=gray:s=240x136:r=10:d=4[a];testsrc2=s=32x32:r=10:d=4[b];[a][b]overlay=x=(t-1)*90-32:y=50"
    ffmpeg("-f", "lavfi", "-i", scene, "-preset", "ultrafast", path)
    return path


@pytest.fixture(scope="module")
def odd(ffmpeg, tmp_path_factory):
    """Two class folders: videos of odd sizes, and stills likewise."""
    folder = tmp_path_factory.mktemp("odd")
    for kind, extension, seconds in ("clips", "AVI", 2), ("stills", "PNG", 0.2):
        (folder / kind).mkdir()
        for size in "1x1", "2x2000", "2000x2", "161x121":
            source = f"testsrc=s=160x120:r=5:d={seconds},scale={size},setsar=1"
            ffmpeg("-f", "lavfi", "-i", source, "-c:v", "png", "-update", 1, folder / kind / f"{size}.{extension}")
    return folder


@pytest.fixture(scope="module")
def model(stillwatch, odd, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "odd.model"
    assert "skipped" not in stillwatch.run("train", odd, *SMALL_BACKBONE, "--output", path).stderr
    return path


ADOBE = segment(0xEE, b"Adobe\0\x64" + bytes(5))
COLOURS = {
    "grey.JPG": (flat_jpeg([200]), (200, 200, 200)),
    # Adobe's files store how little ink there is.
    "cmyk.jpg": (flat_jpeg([255, 200, 40, 204], ADOBE), (204, 160, 32)),
    "half clear.png": (png(1, 1, b"\0\xc8\x64\0\x80", colour=6), (100, 50, 0)),
    "palette.png": (png(1, 1, b"\0\0", 3, [(b"PLTE", b"\xc8\x64\0"), (b"tRNS", b"\x80")]), (100, 50, 0)),
    "misnamed.jpg": (png(1, 1, b"\0\x28"), (40, 40, 40)),
}


@pytest.mark.parametrize("name", COLOURS)
def test_a_still_has_its_colour(seen, tmp_path, name):
    content, colour = COLOURS[name]
    (tmp_path / name).write_bytes(content)
    assert tuple(seen(tmp_path / name)[1][:3]) == pytest.approx(colour, abs=2)


@pytest.mark.parametrize("extension", ["jpg", "webp"])
def test_exif_turns_a_still_upright(seen, ffmpeg, tmp_path, extension):
    path = tmp_path / f"turned.{extension}"
    ffmpeg("-f", "lavfi", "-i", "color=black:s=64x32,drawbox=w=16:h=16:c=white:t=fill", "-frames:v", 1, path)
    plain = path.read_bytes()
    if extension == "jpg":
        path.write_bytes(plain[:2] + segment(0xE1, b"Exif\0\0" + exif(6)) + plain[2:])
    else:
        header = b"WEBPVP8X" + struct.pack("<II", 10, 8) + (63).to_bytes(3, "little") + (31).to_bytes(3, "little")
        body = header + plain[12:] + b"EXIF" + struct.pack("<I", len(exif(6))) + exif(6)
        path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    size, pixels = seen(path)
    assert size == (32, 64)
    assert (pixels[0], pixels[3 * 31]) == pytest.approx((0, 255), abs=8)


def test_an_avif_is_a_still(seen, ffmpeg, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "color=gray:s=64x64", "-frames:v", 1, tmp_path / "a.avif")
    assert seen(tmp_path / "a.avif")[0] == (64, 64)


def test_any_size_goes_through_every_command(stillwatch, odd, model, tmp_path):
    files = {str(path): path.stem for path in odd.glob("*/*")}
    for method in "auto", "paper":
        records = stillwatch.records("locate", odd, *FAST, "--method", method, "--output", tmp_path / "all.mp4")
        assert {r["input"]: f"{r['width']}x{r['height']}" for r in records} == files
    assert {r["input"] for r in stillwatch.records("classify", odd, "--model", model)} == set(files)
    assert len(stillwatch.records("flow", odd / "clips")) == 4 * 9
    stillwatch.run("discover", odd, *FAST, "--output", tmp_path / "groups")
    assert len(json.loads((tmp_path / "groups/groups.json").read_text())["footage"]) == len(files)


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_any_name_serves_for_inputs_and_outputs(stillwatch, passing, model, tmp_path, name):
    def records(command, *options):
        return stillwatch.records(command, *options, "--", name, cwd=tmp_path)

    (tmp_path / name).mkdir()
    shutil.copy(passing, tmp_path / name / f"{name}.MP4")
    outputs = [f"{name}.{extension}" for extension in ("mp4", "jpg", "csv")]
    located = records("locate", *FAST, *(f"--output={output}" for output in outputs))
    assert {r["input"] for r in located} == {shown(f"{name}/{name}.MP4")}
    assert all((tmp_path / output).stat().st_size > 0 for output in outputs)
    with (tmp_path / outputs[2]).open(errors="surrogateescape") as table:
        assert len(list(csv.DictReader(table))) == sum(len(r["objects"]) for r in located) > 0
    records("flow", "--end", 0.2, f"--output={name}.flow")
    assert os.listdir(tmp_path / f"{name}.flow") == ["000001.flo"]
    shutil.copy(model, tmp_path / f"{name}.model")
    assert records("classify", f"--model={name}.model", "--end", 0.1)[0]["input"] == located[0]["input"]

    # The export must find the footage again by its stored path.
    records("discover", *FAST, f"--output={name}.groups")
    stillwatch.run("name", tmp_path / f"{name}.groups", "1=cart")
    stillwatch.run("discover", "--output", tmp_path / f"{name}.groups", "--yolo", tmp_path / "yolo")
    assert list((tmp_path / "yolo/images").glob("*/*.jpg"))


def test_a_state_that_a_model_could_not_spell_is_refused(stillwatch, odd, tmp_path):
    (tmp_path / "stills").symlink_to(odd / "stills")
    (tmp_path / NAMES[-1]).symlink_to(odd / "clips")
    done = subprocess.run([stillwatch.path, "train", ".", "--output", "model"], capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stderr.split(b": ")[-1]) == (1, b"a state's name must be UTF-8; rename the folder\n")


def test_a_name_that_differs_only_in_how_its_accent_is_stored_is_explained(stillwatch, tmp_path):
    (tmp_path / "cafe\u0301.jpg").write_bytes(flat_jpeg([200]))
    assert "macOS stores accents" in stillwatch.error("locate", tmp_path / "caf\u00e9.jpg", *FAST)


CAMERA = "rtsp://admin:p@ss:/#%21@127.0.0.1:1/live?password=secret"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("train", CAMERA, "--output", "model"), 1),
        (("eval", "boxes", CAMERA, *FAST), 1),
        (("classify", "a.jpg", f"--model={CAMERA}"), 1),
        (("learn", "a.mp4", CAMERA, "--output", "model"), 2),
    ],
    ids=range(4),
)
def test_a_url_where_none_belongs_shows_no_password(stillwatch, tmp_path, arguments, status):
    line = stillwatch.error(*arguments, status=status, cwd=tmp_path)
    assert "rtsp://admin:***@127.0.0.1:1/live?password=***" in line


def test_an_absent_device_is_an_error_even_with_no_detector(stillwatch, passing):
    assert "cannot run on dla" in stillwatch.error("locate", passing, *FAST, "--device", "dla")


def test_noise_that_sets_in_at_dusk_is_no_object(stillwatch, ffmpeg, tmp_path):
    dusk = "smptebars=s=320x240:r=10:d=10,eq=brightness=-0.03*t:eval=frame,noise=alls=25:allf=t:enable='gte(t,4)'"
    ffmpeg("-f", "lavfi", "-i", dusk, "-preset", "ultrafast", tmp_path / "dusk.mp4")
    assert [r["objects"] for r in stillwatch.records("locate", tmp_path / "dusk.mp4", *FAST)] == [[]] * 10


def refusal(stillwatch, *arguments, cwd):
    """The one line of a run that fails, having used little memory."""
    with subprocess.Popen([stillwatch.path, *map(str, arguments)], stderr=subprocess.PIPE, text=True, cwd=cwd) as run:
        (line,) = run.stderr.read().splitlines()
        _, status, usage = os.wait4(run.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 1
    # Linux starts a child's peak at its parent's.
    assert usage.ru_maxrss < max(300_000, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss + 1000)
    return line


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (png(16_000, 16_000), "16000x16000 is over the limit of 250 megapixels"),
        (png(100_000, 100_000), "100000x100000 is over the limit"),
        (png(70_000, 1, bytes(70_001)), "65535 pixels a side"),
        (flat_jpeg([200], size=(60_000, 60_000)), "60000x60000 is over the limit"),
        (b"YUV4MPEG2 W9000 H9000 F5:1 Cmono\nFRAME\n", "9000x9000 is over the limit of 64 megapixels"),
    ],
    ids=range(5),
)
def test_a_picture_over_the_limit_is_refused_as_such(stillwatch, tmp_path, content, expected):
    (tmp_path / "large").write_bytes(content)
    assert expected in refusal(stillwatch, "locate", "large", *FAST, cwd=tmp_path)


def test_flow_takes_stills_only_as_large_as_frames(stillwatch, tmp_path):
    (tmp_path / "large.png").write_bytes(png(8100, 8000, bytes(8101 * 8000)))
    assert "over the limit of 64 megapixels" in refusal(stillwatch, "flow", "large.png", cwd=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "start", "megabytes", "expected"),
    [
        (("locate", "large", *FAST), png(8, 8), 1025, "limit of 1024 MB"),
        (("locate", "a.jpg", "--detector", "large"), b"", 2049, "limit of 2048 MB"),
        (("locate", "a.jpg", "--detector", "large"), b"", 2000, "not an ONNX model"),
        (("train", ".", "--backbone", "large", "--output", "model"), b"", 2000, "not an ONNX model"),
        (("classify", "a.jpg", "--model", "large"), b"", 4097, "limit of 4096 MB"),
        (("classify", "a.jpg", "--model", "large"), b"", 4000, "not a model file"),
        (("train", "large", "--output", "model"), b"path,label\n", 257, "limit of 256 MB"),
        (("locate", "a.jpg", "--config", "large"), b"", 17, "limit of 16 MB"),
    ],
    ids=range(8),
)
def test_a_large_file_is_refused_unread(stillwatch, odd, tmp_path, arguments, start, megabytes, expected):
    shutil.copytree(odd, tmp_path, dirs_exist_ok=True)
    (tmp_path / "a.jpg").write_bytes(flat_jpeg([200]))
    (tmp_path / "large").write_bytes(start)
    os.truncate(tmp_path / "large", megabytes << 20)
    assert expected in refusal(stillwatch, *arguments, cwd=tmp_path)


def test_a_panorama_is_shrunk_for_a_video_and_refused_by_webp(stillwatch, tmp_path):
    (tmp_path / "wide.png").write_bytes(png(20_000, 40, bytes(20_001 * 40)))
    stillwatch.run("locate", "wide.png", *FAST, "--output", "wide.mp4", cwd=tmp_path)
    assert len(pixels_of(tmp_path / "wide.mp4")) == 3 * 8192 * 16
    assert "at most 16383" in stillwatch.error("locate", "wide.png", *FAST, "--output", "wide.webp", cwd=tmp_path)
