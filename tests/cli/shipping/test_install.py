"""Stillwatch away from its checkout: the CMake package, the systemd unit, `make install` and `make package`."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from building import ROOT, run, with_package


@pytest.fixture(scope="module")
def check_example(stillwatch, ffmpeg, tmp_path_factory):
    """Builds examples/ with these options for CMake, and runs it on a red square that crosses a blue yard."""
    folder = tmp_path_factory.mktemp("example")
    yard = "color={}:s=32x18:r=10,noise=c0s=40,scale=320:180"
    for colour in ("blue", "green"):
        (folder / "states" / colour).mkdir(parents=True)
        ffmpeg("-f", "lavfi", "-i", yard.format(colour), "-frames", 6, folder / "states" / colour / "%d.jpg")
    crossing = yard.format("blue") + "[a];color=red:s=8x8:r=10,noise=c0s=90,scale=40:40[b];[a][b]overlay=t*60-40:80"
    ffmpeg("-f", "lavfi", "-i", crossing, "-t", 4, folder / "yard.mp4")
    stillwatch.run("train", folder / "states", "--backbone", "mobilenetv3", "--output", folder / "model")

    def check(build, *options):
        run("cmake", "-G", "Ninja", "-S", ROOT / "examples", "-B", build, *options)
        run("cmake", "--build", build)
        said = run(build / "describe", folder / "yard.mp4", folder / "model", "none")
        assert 5 < float(re.search(r"flow: up to (\S+)", said)[1]) < 20
        assert float(re.search(r"locate: something at x = (\S+) after 3 s", said)[1]) == pytest.approx(140, abs=10)
        assert said.endswith("classify: blue\n")

    return check


def test_another_project_calls_flow_locate_and_classify(installed, check_example, tmp_path):
    check_example(tmp_path, *with_package(installed))


def test_only_the_public_headers_are_installed_and_they_need_no_others(installed):
    headers = {path.relative_to(installed / "include").as_posix(): path for path in installed.rglob("*.h")}
    assert "stillwatch/pipeline/locator.h" in headers
    assert [name for name in headers if re.search("/(track|service|int8|kernels|graph|engine)/", name)] == []
    for name, path in headers.items():
        for included in re.findall(r'#include [<"](\S+\.h(?:pp)?|\S+/\S+)[>"]', path.read_text()):
            assert included in headers or included.startswith("opencv2/"), (name, included)
    for path in installed.rglob("*.cmake"):
        assert str(ROOT) not in path.read_text() and sys.prefix not in path.read_text(), path


@pytest.mark.parametrize("components", ["", "COMPONENTS flow"])
def test_flow_needs_neither_ffmpeg_nor_opencv_nor_onnx_runtime(installed, tmp_path, components):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(user CXX)\n"
        f"find_package(stillwatch 0.1 REQUIRED {components})\n"
        "add_executable(user user.cpp)\ntarget_link_libraries(user PRIVATE stillwatch::flow)\n"
    )
    (tmp_path / "user.cpp").write_text(
        "#include <stillwatch/flow/farneback.h>\nint main() { const stillwatch::flow::Farneback flow; }\n"
    )
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("OpenCV", "PkgConfig", "CURL", "spdlog")]
    run("cmake", "-G", "Ninja", "-S", tmp_path, "-B", tmp_path, *absent, *with_package(installed))
    run("cmake", "--build", tmp_path)
    run(tmp_path / "user")
    assert not re.search("opencv|libav|onnxruntime", run("ldd", tmp_path / "user"))
    if components:
        assert "ONNXRUNTIME" not in (tmp_path / "CMakeCache.txt").read_text()


def test_systemd_accepts_the_unit_and_the_program_its_command(stillwatch, tmp_path):
    if not shutil.which("systemd-analyze") and not os.environ.get("CI"):
        pytest.skip("needs systemd-analyze")
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "a prefix")
    unit = tmp_path / "a prefix/lib/systemd/system/stillwatch.service"
    assert run("systemd-analyze", "verify", shutil.copy(unit, tmp_path)) == ""

    program, *arguments = shlex.split(re.search("ExecStart=(.*)", unit.read_text())[1])
    assert Path(program) == tmp_path / "a prefix/bin/stillwatch"
    (tmp_path / "site.toml").write_text('[[camera]]\nname = "gate"\nurl = "rtsp://127.0.0.1/stream"\n')
    arguments = [re.sub("^/(etc|var/lib)/stillwatch", str(tmp_path), argument) for argument in arguments]
    assert [camera["name"] for camera in stillwatch.records(*arguments, "--check")] == ["gate"]


def check_demo(prefix, folder):
    """With no environment activated, and only libraries of its own or the system's."""
    program = prefix / "bin/stillwatch"
    env = os.environ | {"PATH": "/usr/bin:/bin"}
    for library in re.findall(r"=> (.*?)(?: \(|$)", run("ldd", program, env=env), re.MULTILINE):
        assert library.startswith((str(prefix), "/lib", "/usr/lib")), library
    assert not re.search(f"{ROOT}|{sys.prefix}", run("readelf", "-d", program))
    run(program, "demo", cwd=folder, env=env)
    lines = (folder / "stillwatch-demo/objects.jsonl").read_text().splitlines()
    assert any(json.loads(line)["objects"] for line in lines)


@pytest.mark.slow
def test_make_install_outlasts_the_clone(check_example, tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    run("git", "clone", ROOT.as_uri(), clone)
    run("make", "install", f"PREFIX={prefix}", cwd=clone)
    shutil.rmtree(clone)

    assert [path.name for path in prefix.glob("bin/*")] == ["stillwatch"]
    assert [path for path in prefix.glob("lib/*") if path.is_file() and "stillwatch" not in path.name] == []
    check_demo(prefix, tmp_path)
    check_example(tmp_path / "example", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={sys.prefix}/bin/c++")


@pytest.mark.slow
def test_make_package_runs_in_a_new_environment(check_example, tmp_path):
    run("make", "package", cwd=ROOT)
    prefix = tmp_path / "environment"
    wanted = f"channels: [{(ROOT / 'build/package').as_uri()}, conda-forge]\ndependencies: [stillwatch, gxx >=16]"
    run(ROOT / "scripts/environment.sh", prefix, input=wanted)

    check_demo(prefix, tmp_path)
    assert f'"{prefix}/bin/stillwatch"' in (prefix / "lib/systemd/system/stillwatch.service").read_text()
    check_example(tmp_path / "example", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={prefix}/bin/c++")
